// Parses fields from a file's bytes straight into Arrow's buffers.
import type { Data, DataType } from "apache-arrow";
import { allocate, dataOf, type Elements, NO_NULLS, type Nulls, setBit } from "../../tables/column-layout.ts";
import { TEXT } from "../../tables/column-types.ts";
import { decodeText } from "../../tables/text-reader.ts";
import type { ColumnBuilder } from "../text/batch-builder.ts";
import type { Reading } from "../text/candidate.ts";
import { textReading } from "../text/declared-candidate.ts";
import { StoredColumn } from "../text/stored-column.ts";
import { grown } from "./grown.ts";

export interface FieldColumn extends ColumnBuilder {
  set(row: number, bytes: Uint8Array, start: number, end: number): void;
}

export function fieldColumn(reading: Reading): FieldColumn {
  if (reading === textReading) return new TextColumn();
  return reading.parseBytes ? new NumberColumn(reading, reading.parseBytes) : new OtherColumn(reading);
}

/** Which rows of a batch have a value. */
class Validity {
  count = 0;
  #bitmap = new Uint8Array(0);

  set(row: number): void {
    if (row >> 3 >= this.#bitmap.length) this.#bitmap = grown(this.#bitmap, (row >> 3) + 1);
    setBit(this.#bitmap, row);
    this.count++;
  }

  take(length: number): Nulls {
    const count = length - this.count;
    const size = (length + 7) >> 3;
    const nulls = count === 0 ? NO_NULLS : { count, bitmap: grown(this.#bitmap, size).slice(0, size) };
    this.#bitmap.fill(0);
    this.count = 0;
    return nulls;
  }
}

class TextColumn implements FieldColumn {
  readonly type = TEXT;
  readonly #validity = new Validity();
  #offsets = new Int32Array(1);
  #bytes = new Uint8Array(0);
  #rows = 0;
  #size = 0;

  set(row: number, bytes: Uint8Array, start: number, end: number): void {
    this.#fillTo(row + 1);
    let size = this.#size;
    if (size + end - start > this.#bytes.length) this.#bytes = grown(this.#bytes, size + end - start);
    const target = this.#bytes;
    // A view costs more than copying a short text byte by byte.
    if (end - start > 64) target.set(bytes.subarray(start, end), size);
    else for (let at = start; at < end; at++) target[size++] = bytes[at]!;
    this.#offsets[row + 1] = this.#size += end - start;
    this.#validity.set(row);
  }

  take(length: number): Data | undefined {
    if (this.#validity.count === 0) return undefined;
    this.#fillTo(length);
    const parts = { offsets: this.#offsets.slice(0, length + 1), values: this.#bytes.slice(0, this.#size) };
    this.#rows = this.#size = 0;
    return dataOf(TEXT, length, this.#validity.take(length), parts);
  }

  #fillTo(rows: number): void {
    if (rows >= this.#offsets.length) this.#offsets = grown(this.#offsets, rows + 1);
    while (this.#rows < rows) this.#offsets[++this.#rows] = this.#size;
  }
}

/** Integers, floats, dates and timestamps. */
class NumberColumn implements FieldColumn {
  readonly type: DataType;
  readonly #validity = new Validity();
  #values: Elements;

  constructor(
    readonly reading: Reading,
    readonly parseBytes: NonNullable<Reading["parseBytes"]>,
  ) {
    this.type = reading.type;
    this.#values = allocate(this.type, 0);
  }

  set(row: number, bytes: Uint8Array, start: number, end: number): void {
    const value = this.parseBytes(bytes, start, end) ?? this.reading.parse(decodeText(bytes, start, end));
    if (value === null) return;
    if (row >= this.#values.length) this.#values = grown(this.#values, row + 1);
    this.#values[row] = value as number | bigint;
    this.#validity.set(row);
  }

  take(length: number): Data | undefined {
    if (this.#validity.count === 0) return undefined;
    const values = allocate(this.type, length);
    values.set(this.#values.subarray(0, length), 0);
    this.#values = allocate(this.type, length);
    return dataOf(this.type, length, this.#validity.take(length), { values });
  }
}

class OtherColumn extends StoredColumn<string> implements FieldColumn {
  set(row: number, bytes: Uint8Array, start: number, end: number): void {
    this.put(row, decodeText(bytes, start, end));
  }
}
