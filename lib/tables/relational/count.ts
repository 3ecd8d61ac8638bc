import type { Data } from "apache-arrow";
import { hasBit, validityOf } from "../column-layout.ts";
import { columnOf } from "../column-of.ts";
import { INT64 } from "../column-types.ts";
import { type Accumulator, eachGroup, NO_NUMBERS, withRoom } from "./accumulator.ts";

export class Count implements Accumulator {
  #counts = NO_NUMBERS;

  add(column: Data, ids: Int32Array, groups: number): void {
    const counts = (this.#counts = withRoom(this.#counts, groups));
    const validity = validityOf(column);
    const { offset } = column;
    for (let i = 0; i < ids.length; i++) if (!validity || hasBit(validity, offset + i)) counts[ids[i]!]!++;
  }

  result(start: number, end: number): Data {
    return columnOf(
      eachGroup(start, end, (id) => this.#counts[id] ?? 0),
      INT64,
    );
  }
}
