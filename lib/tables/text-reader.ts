import type { Data } from "apache-arrow";
import { ColumnError } from "./column-error.ts";
import { FEW } from "./column-layout.ts";

// Without `ignoreBOM`, a cell's leading U+FEFF would be dropped.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true, fatal: true });
const lenientDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
/** Longer concatenations become ropes, which are slow to compare. */
const SHORT = 12;
const MOST_DECODED_AT_ONCE = 1 << 27;

export function decodeText(bytes: Uint8Array, start: number, end: number): string {
  if (end - start <= SHORT) {
    let text = "";
    let at = start;
    while (at < end && bytes[at]! < 0x80) text += String.fromCharCode(bytes[at++]!);
    if (at === end) return text;
  }
  try {
    return decoder.decode(bytes.subarray(start, end));
  } catch {
    throw new ColumnError("a text cell is not valid UTF-8");
  }
}

/** Reads a Utf8 column. Once a fair share of an ASCII column has been read, it is decoded whole and sliced. */
export function textReader(data: Data): (index: number) => string {
  const bytes = data.values as Uint8Array;
  const offsets = data.valueOffsets as Int32Array;
  const first = offsets[0]!;
  const size = offsets[data.length]! - first;
  let readsLeft = FEW + (size >> 9);
  let whole: string | undefined;
  return (index) => {
    if (whole !== undefined) return whole.slice(offsets[index]! - first, offsets[index + 1]! - first);
    if (--readsLeft === 0 && size <= MOST_DECODED_AT_ONCE) {
      const text = lenientDecoder.decode(bytes.subarray(first, first + size));
      if (text.length === size && !text.includes("\ufffd")) whole = text;
    }
    return decodeText(bytes, offsets[index]!, offsets[index + 1]!);
  };
}
