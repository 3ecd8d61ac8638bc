// One column of CSV files: its profile, and what R's NA means in it.
import type { Warn } from "../codec.ts";
import type { ReadOptions } from "../file-properties.ts";
import type { Reading } from "../text/candidate.ts";
import { ColumnProfile } from "../text/column-profile.ts";
import { textReading } from "../text/declared-candidate.ts";
import type { Evidence } from "../text/evidence.ts";
import { BARE, type CsvRecord } from "./csv-record.ts";

const NA = new TextEncoder().encode("NA");

export function isBareNa(record: CsvRecord, at: number): boolean {
  return record.kinds[at] === BARE && record.holds(at, NA);
}

export class CsvColumn {
  readonly profile: ColumnProfile;
  /** Whether its name and all its values but NA have quotes, as R writes text. */
  isQuoted = true;
  hasNa = false;
  /** These two are set by `settle`. */
  naIsNull = false;
  reading: Reading = textReading;
  readonly #unguards: boolean;
  readonly #watchesNa: boolean;

  constructor(name: string, options: ReadOptions) {
    this.profile = new ColumnProfile(name, options);
    this.#unguards = options.escapeFormulas !== false;
    this.#watchesNa = options.nulls === undefined;
  }

  observe(record: CsvRecord, at: number): void {
    if (record.kinds[at] === BARE) {
      if (this.#watchesNa && record.holds(at, NA)) {
        this.hasNa = true;
        return;
      }
      this.isQuoted = false;
    }
    // With its guard, +1.5 is seen to be text.
    const start = this.#unguards && this.profile.isDeclared ? record.unguardedStart(at) : record.starts[at]!;
    this.profile.observeBytes(record.bytes, start, record.ends[at]!, record.line);
  }

  /** Among other bare text, NA may be Namibia. */
  settle(evidence: Evidence, warn: Warn): void {
    const reading = this.profile.settle(evidence, warn);
    const isTyped = reading !== textReading && (this.profile.isTyped || this.profile.isDeclared);
    this.naIsNull = this.hasNa && (isTyped || this.isQuoted);
    this.reading = this.hasNa && !this.naIsNull ? textReading : reading;
  }
}
