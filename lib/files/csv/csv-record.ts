import { decodeText } from "../../tables/text-reader.ts";
import { APOSTROPHE, isGuarded } from "./formula-guard.ts";
import { grown } from "./grown.ts";

/** A field is null when it is empty and has no quotes. */
export const NULL = 0;
export const BARE = 1;
export const QUOTED = 2;

/** Bare and alone in its row, it tells a row of nulls from a blank one. To pandas and Excel it is a missing value too. */
export const ONLY_NULLS = "#N/A";

/** One record, as places in UTF-8 bytes. Its splitter fills the same object with each next one. */
export class CsvRecord {
  bytes: Uint8Array = new Uint8Array(0);
  /** How many fields it has. The arrays may be longer. */
  width = 0;
  starts = new Int32Array(16);
  ends = new Int32Array(16);
  kinds = new Uint8Array(16);
  line = 0;
  /** Its length in the file. */
  size = 0;
  /** Whether a byte order mark stood before it. */
  marked = false;

  add(start: number, end: number, kind: number): void {
    const at = this.width++;
    if (at === this.kinds.length) {
      this.starts = grown(this.starts, at + 1);
      this.ends = grown(this.ends, at + 1);
      this.kinds = grown(this.kinds, at + 1);
    }
    this.starts[at] = start;
    this.ends[at] = end;
    this.kinds[at] = kind;
  }

  isBlank(): boolean {
    for (let at = 0; at < this.width; at++) if (this.kinds[at] !== NULL) return false;
    return true;
  }

  /** How many fields it has up to the last one that is not empty. */
  reach(): number {
    let reach = this.width;
    while (reach > 0 && (this.kinds[reach - 1] === NULL || this.starts[reach - 1] === this.ends[reach - 1]))
      reach--;
    return reach;
  }

  holds(at: number, text: Uint8Array): boolean {
    const start = this.starts[at]!;
    if (this.ends[at]! - start !== text.length) return false;
    for (let i = 0; i < text.length; i++) if (this.bytes[start + i] !== text[i]) return false;
    return true;
  }

  /** Where the field's value starts, which is after any apostrophe that guards it from a spreadsheet. */
  unguardedStart(at: number): number {
    const start = this.starts[at]!;
    const end = this.ends[at]!;
    return this.bytes[start] === APOSTROPHE && isGuarded(decodeText(this.bytes, start, end))
      ? start + 1
      : start;
  }

  /** Its fields as text, each cut to about `most` bytes. */
  texts(most = Infinity): (string | null)[] {
    return Array.from({ length: this.width }, (_, at) => {
      const start = this.starts[at]!;
      let end = Math.min(this.ends[at]!, start + most);
      while (end < this.ends[at]! && this.bytes[end]! >> 6 === 2) end++;
      return this.kinds[at] === NULL ? null : decodeText(this.bytes, start, end);
    });
  }
}
