import { type Data, type DataType, Type } from "apache-arrow";
import { cellReader } from "../cell-reader.ts";
import { ColumnError } from "../column-error.ts";
import { nullCount } from "../column-layout.ts";
import { ColumnMatcher } from "../column-matcher.ts";
import { columnOf } from "../column-of.ts";
import { describeType } from "../column-types.ts";
import type { Value } from "../value.ts";
import { batchFromColumns } from "../with-columns.ts";
import { type Accumulator, eachGroup } from "./accumulator.ts";
import { areComparable } from "./are-comparable.ts";
import { compareValues } from "./compare-values.ts";
import { refuseUnordered } from "./refuse-unordered.ts";

/** `min` and `max`, in the order that `sort` uses. */
export class Extreme implements Accumulator {
  readonly #sign: number;
  readonly #best: Value[] = [];
  readonly #shapes = new ColumnMatcher("strict");
  #type: DataType | undefined;

  constructor(gives: "min" | "max") {
    this.#sign = gives === "max" ? 1 : -1;
  }

  add(column: Data, ids: Int32Array, groups: number): void {
    if (nullCount(column) === column.length) {
      if (this.#best.length === 0) this.#type = column.type;
      return;
    }
    const type = this.#best.length === 0 ? column.type : this.#type!;
    refuseUnordered(this.#widest(column));
    if (!areComparable(type, column.type)) {
      throw new ColumnError(
        `it holds ${describeType(type)} in earlier rows and ${describeType(column.type)} in these`,
      );
    }
    this.#type = type.typeId === Type.Float && column.typeId === Type.Int ? type : column.type;
    const best = this.#best;
    const sign = this.#sign;
    while (best.length < groups) best.push(null);
    const read = cellReader(column);
    for (let i = 0; i < ids.length; i++) {
      const cell = read(i);
      if (cell === null) continue;
      const known = best[ids[i]!] as Value;
      // Most numbers are settled here. NaN is not.
      if (typeof cell === "number" && typeof known === "number" && sign * cell <= sign * known) continue;
      if (known === null || sign * compareValues(cell, known) > 0) best[ids[i]!] = cell;
    }
  }

  /** Structs of two shapes would have been `json`, had they come in one batch. */
  #widest(column: Data): DataType {
    if (column.children.length === 0) return column.type;
    this.#shapes.add(batchFromColumns(["values"], [column], column.length));
    return this.#shapes.schema!.fields[0]!.type as DataType;
  }

  result(start: number, end: number): Data {
    return columnOf(
      eachGroup(start, end, (id) => this.#best[id]),
      this.#type,
    );
  }
}
