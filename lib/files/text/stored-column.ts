import type { Data, DataType } from "apache-arrow";
import { buildData, type Stored } from "../build-data.ts";
import type { ColumnBuilder } from "./batch-builder.ts";
import type { Reading } from "./candidate.ts";

/** Builds a column of any type, by way of a list of its values. */
export class StoredColumn<From> implements ColumnBuilder {
  readonly type: DataType;
  #values: Stored[] = [];

  constructor(readonly reading: Reading<From>) {
    this.type = reading.type;
  }

  put(row: number, value: From): void {
    this.#fillTo(row).push(this.reading.parse(value));
  }

  take(length: number): Data | undefined {
    const data = this.#values.length > 0 ? buildData(this.type, this.#fillTo(length)) : undefined;
    this.#values = [];
    return data;
  }

  #fillTo(length: number): Stored[] {
    while (this.#values.length < length) this.#values.push(null);
    return this.#values;
  }
}
