// LZ4 decompression. The decoder in hyparquet-compressors fails on an empty block, and cannot follow the
// blocks of a frame, which may refer to earlier ones.

/** One bare block, as in Parquet. */
export function decompressLz4Block(block: Uint8Array, length: number): Uint8Array {
  const output = new Uint8Array(length);
  return output.subarray(0, decompressBlock(block, output, 0));
}

/** A frame, as in Feather files by default. */
export function decompressLz4Frame(frame: Uint8Array): Uint8Array {
  const view = new DataView(frame.buffer, frame.byteOffset, frame.length);
  if (view.getUint32(0, true) !== 0x184d2204) throw new Error("an LZ4 frame is damaged");
  const flags = view.getUint8(4);
  const blockSize = 1 << (8 + 2 * ((view.getUint8(5) >> 4) & 7));
  let output = new Uint8Array(0);
  let end = 0;
  let at = 7 + (flags & 8 ? 8 : 0) + (flags & 1 ? 4 : 0);
  for (let header; (header = view.getUint32(at, true)) !== 0;) {
    const block = frame.subarray(at + 4, at + 4 + (header & 0x7fffffff));
    at += 4 + block.length + (flags & 16 ? 4 : 0);
    if (output.length < end + blockSize) {
      const larger = new Uint8Array(2 * end + blockSize);
      larger.set(output);
      output = larger;
    }
    if (header >>> 31) {
      output.set(block, end);
      end += block.length;
    } else end = decompressBlock(block, output, end);
  }
  return output.slice(0, end);
}

/** A block is a series of literal bytes, each run but the last followed by a copy of earlier output. */
function decompressBlock(block: Uint8Array, output: Uint8Array, start: number): number {
  let at = 0;
  let end = start;
  const lengthFrom = (nibble: number) => {
    let length = nibble;
    for (let more = nibble === 15; more; more = block[at++] === 255) length += block[at] ?? 0;
    return length;
  };
  while (at < block.length) {
    const token = block[at++]!;
    const literals = lengthFrom(token >> 4);
    output.set(block.subarray(at, (at += literals)), end);
    end += literals;
    if (at >= block.length) break;
    const distance = block[at++]! | (block[at++]! << 8);
    const copyEnd = end + lengthFrom(token & 15) + 4;
    if (distance === 0 || distance > end || copyEnd > output.length)
      throw new Error("an LZ4 block is damaged");
    for (; end < copyEnd; end++) output[end] = output[end - distance]!;
  }
  return end;
}
