// Parquet's mix of runs and bit-packed groups, in which levels and dictionary positions are written.
// hyparquet's own decoder is several times slower, and trusts the length of a run.
import { viewOf } from "../../tables/column-layout.ts";

/** Fresh memory costs more than decoding into it, so this copy is kept from page to page. */
let padded = new Uint8Array(0);

/** Fills `output`. */
export function readHybrid(bytes: Uint8Array, width: number, output: Int32Array): Int32Array {
  if (width > 31) throw new RangeError(`numbers are said to be ${width} bits wide`);
  const count = output.length;
  if (width === 0) return output.fill(0);
  // With room to read whole words at the end.
  if (padded.length < bytes.length + 8) padded = new Uint8Array(bytes.length + 8);
  padded.set(bytes);
  const view = viewOf(padded);
  for (let at = 0, filled = 0; filled < count;) {
    const [header, start] = readHeader(bytes, at);
    const isPacked = (header & 1) === 1;
    const end = Math.min(filled + (isPacked ? 8 : 1) * (header >>> 1), count);
    at = start + Math.ceil(((isPacked ? end - filled : 1) * width) / 8);
    if (at > bytes.length) throw new RangeError("a page is too short");
    if (isPacked) unpack(view, start, width, output, filled, end);
    else output.fill(view.getInt32(start, true) & (-1 >>> (32 - width)), filled, end);
    filled = end;
  }
  return output;
}

/** Whether the first `count` numbers of one bit are a single run of ones, as the levels of most pages are. */
export function isRunOfOnes(bytes: Uint8Array, count: number): boolean {
  const [header, start] = readHeader(bytes, 0);
  return (header & 1) === 0 && header >>> 1 >= count && bytes[start] === 1;
}

function readHeader(bytes: Uint8Array, start: number): [header: number, end: number] {
  let header = 0;
  let at = start;
  for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
    byte = bytes[at++] ?? 0;
    header |= (byte & 0x7f) << shift;
  }
  return [header, at];
}

function unpack(
  view: DataView,
  start: number,
  width: number,
  output: Int32Array,
  from: number,
  to: number,
): void {
  const mask = (-1 >>> (32 - width)) | 0;
  for (let i = from, at = start, shift = 0; i < to; i++) {
    const low = view.getInt32(at, true) >>> shift;
    output[i] = (shift + width > 32 ? low | (view.getUint8(at + 4) << (32 - shift)) : low) & mask;
    shift += width;
    at += shift >> 3;
    shift &= 7;
  }
}
