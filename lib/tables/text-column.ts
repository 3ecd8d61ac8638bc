import type { Data, DataType } from "apache-arrow";
import { claimMemory } from "./claim-memory.ts";
import { ColumnError } from "./column-error.ts";
import { checkedOffset, dataOf, type Nulls } from "./column-layout.ts";
import { TEXT } from "./column-types.ts";

const encoder = new TextEncoder();
/** From this length on, the call into the encoder pays for itself. */
const LONG = 48;
const LONE_SURROGATE = /\p{Surrogate}/u;

export function textColumn(
  texts: readonly (string | null | undefined)[],
  nulls: Nulls,
  type: DataType = TEXT,
): Data {
  const { length } = texts;
  let unitsLeft = 0;
  for (let i = 0; i < length; i++) unitsLeft += texts[i]?.length ?? 0;
  claimMemory(checkedOffset(unitsLeft));
  const offsets = new Int32Array(length + 1);
  // Exactly enough for ASCII. It grows when anything else turns up.
  let bytes = new Uint8Array(unitsLeft);
  let end = 0;
  for (let i = 0; i < length; i++) {
    const text = texts[i] ?? "";
    unitsLeft -= text.length;
    if (text.length < LONG && copyAscii(text, bytes, end)) end += text.length;
    else {
      if (LONE_SURROGATE.test(text))
        throw new ColumnError("text with half of a surrogate pair cannot be kept as UTF-8");
      let { read, written } = encoder.encodeInto(text, bytes.subarray(end));
      if (read < text.length || end + written + unitsLeft > bytes.length) {
        const grown = new Uint8Array(Math.ceil(1.5 * (end + unitsLeft)) + 3 * text.length);
        grown.set(bytes.subarray(0, end));
        bytes = grown;
        ({ read, written } = encoder.encodeInto(text, bytes.subarray(end)));
      }
      end = checkedOffset(end + written);
    }
    offsets[i + 1] = end;
  }
  return dataOf(type, length, nulls, { offsets, values: end < bytes.length ? bytes.slice(0, end) : bytes });
}

function copyAscii(text: string, bytes: Uint8Array, start: number): boolean {
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (unit >= 0x80) return false;
    bytes[start + i] = unit;
  }
  return true;
}
