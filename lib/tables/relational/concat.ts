import type { Data } from "apache-arrow";
import { cellReader } from "../cell-reader.ts";
import { columnOf } from "../column-of.ts";
import { TEXT } from "../column-types.ts";
import { toJson } from "../to-json.ts";
import { type Accumulator, eachGroup } from "./accumulator.ts";

/** A group's values as text, joined with commas. */
export class Concat implements Accumulator {
  readonly #texts: (string | null)[] = [];
  readonly #fillsNulls: boolean;

  /** With `fillsNulls` a null is empty text, and the result starts at the first value that is not empty. */
  constructor(fillsNulls = false) {
    this.#fillsNulls = fillsNulls;
  }

  add(column: Data, ids: Int32Array, groups: number): void {
    const texts = this.#texts;
    while (texts.length < groups) texts.push(null);
    const read = cellReader(column);
    for (let i = 0; i < ids.length; i++) {
      const json = toJson(read(i)) ?? (this.#fillsNulls ? "" : null);
      if (json === null) continue;
      const text = typeof json === "string" ? json : JSON.stringify(json);
      const known = texts[ids[i]!];
      texts[ids[i]!] = known === null || (this.#fillsNulls && known === "") ? text : `${known},${text}`;
    }
  }

  result(groups: number): Data {
    return columnOf(
      eachGroup(groups, (id) => this.#texts[id]),
      TEXT,
    );
  }
}
