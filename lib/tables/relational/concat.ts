import type { Data } from "apache-arrow";
import { cellReader } from "../cell-reader.ts";
import { columnOf } from "../column-of.ts";
import { TEXT } from "../column-types.ts";
import { toJson } from "../to-json.ts";
import { type Accumulator, eachGroup } from "./accumulator.ts";

const withComma = (known: string | null, text: string | null): string | null =>
  known === null || text === null ? (known ?? text) : `${known},${text}`;

/** A group's values as text, joined with commas. */
export class Concat implements Accumulator {
  readonly #texts: (string | null)[] = [];

  constructor(private readonly append = withComma) {}

  add(column: Data, ids: Int32Array, groups: number): void {
    const texts = this.#texts;
    while (texts.length < groups) texts.push(null);
    const read = cellReader(column);
    for (let i = 0; i < ids.length; i++) {
      const json = toJson(read(i));
      const text = json === null || typeof json === "string" ? json : JSON.stringify(json);
      texts[ids[i]!] = this.append(texts[ids[i]!] ?? null, text);
    }
  }

  result(start: number, end: number): Data {
    return columnOf(
      eachGroup(start, end, (id) => this.#texts[id]),
      TEXT,
    );
  }
}
