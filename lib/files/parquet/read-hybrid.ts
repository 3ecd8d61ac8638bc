/**
 * Parquet's mix of runs and bit-packed groups, in which levels and dictionary positions are written.
 * hyparquet's own decoder is several times slower, and trusts the length of a run.
 */
export function readHybrid(bytes: Uint8Array, width: number, output: Int32Array): void {
  if (width > 31) throw new RangeError(`numbers are said to be ${width} bits wide`);
  if (width === 0) return;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const mask = 2 ** width - 1;
  for (let at = 0, filled = 0; filled < output.length;) {
    let header = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      byte = view.getUint8(at++);
      header |= (byte & 0x7f) << shift;
    }
    const count = header >>> 1;
    if (header & 1) {
      const end = Math.min(filled + 8 * count, output.length);
      if (at + ((end - filled) * width) / 8 > bytes.length) throw new RangeError("a page is too short");
      for (let bit = 0; filled < end; bit += width) {
        const from = at + (bit >>> 3);
        const shift = bit & 7;
        const low = from + 4 <= bytes.length ? view.getInt32(from, true) : littleEndian(bytes, from, 4);
        const high = shift + width > 32 ? bytes[from + 4]! << (32 - shift) : 0;
        output[filled++] = ((low >>> shift) | high) & mask;
      }
      at += count * width;
    } else {
      const size = (width + 7) >> 3;
      if (at + size > bytes.length) throw new RangeError("a page is too short");
      output.fill(littleEndian(bytes, at, size) & mask, filled, (filled += count));
      at += size;
    }
  }
}

function littleEndian(bytes: Uint8Array, at: number, size: number): number {
  let value = 0;
  for (let i = 0; i < size; i++) value |= (bytes[at + i] ?? 0) << (8 * i);
  return value;
}
