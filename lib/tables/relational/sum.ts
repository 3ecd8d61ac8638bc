import { type Data, type DataType, Type } from "apache-arrow";
import { cellReader } from "../cell-reader.ts";
import { ColumnError } from "../column-error.ts";
import { hasBit, nullCount, validityOf } from "../column-layout.ts";
import { columnOf } from "../column-of.ts";
import { describeType, FLOAT64, INT64, NULL } from "../column-types.ts";
import { Decimal, type Value } from "../value.ts";
import { type Accumulator, eachGroup, NO_NUMBERS, withRoom } from "./accumulator.ts";
import { asDecimal } from "./compare-values.ts";

const SUMMABLE = new Set([Type.Int, Type.Float, Type.Decimal, Type.Bool, Type.Duration]);

/** `sum` and `mean`. Integers and decimals add up exactly, and floats add up in row order. */
export class Sum implements Accumulator {
  readonly #divides: boolean;
  /** The result for a group without values. */
  readonly #none: 0 | null;
  #counts = NO_NUMBERS;
  #sums = NO_NUMBERS;
  /** The part of a group's sum that a number would round. */
  readonly #rests: (Decimal | undefined)[] = [];
  #type: DataType = NULL;
  /** No group's sum of integers is further from zero. */
  #bound = 0;

  constructor(gives: "sum" | "mean", none: 0 | null = null) {
    this.#none = none;
    this.#divides = gives === "mean";
  }

  add(column: Data, ids: Int32Array, groups: number): void {
    const isEmpty = nullCount(column) === column.length;
    if (!SUMMABLE.has(column.typeId)) {
      if (isEmpty) return;
      throw new ColumnError(
        `${this.#divides ? "mean" : "sum"} needs numbers, but it holds ${describeType(column.type)}`,
      );
    }
    // A column without values tells the result's type only until there are some.
    if (this.#counts.length === 0) this.#type = NULL;
    if (this.#counts.length === 0 || !isEmpty) this.#widen(column.type);
    if (isEmpty) return;
    this.#counts = withRoom(this.#counts, groups);
    this.#sums = withRoom(this.#sums, groups);
    if (column.values instanceof Float64Array) this.#addNumbers(column, ids);
    // While 32-bit integers are this few, no sum of them passes 2^53.
    else if (column.values instanceof Int32Array && (this.#bound += ids.length * 2 ** 31) < 2 ** 53)
      this.#addNumbers(column, ids);
    else this.#addCells(column, ids);
  }

  #widen(type: DataType): void {
    if (this.#type === FLOAT64) return;
    if (type.typeId === Type.Float) this.#type = FLOAT64;
    else if (type.typeId === Type.Decimal || type.typeId === Type.Duration) this.#type = type;
    else if (this.#type === NULL) this.#type = INT64;
  }

  #addNumbers(column: Data, ids: Int32Array): void {
    const counts = this.#counts;
    const sums = this.#sums;
    const values = column.values as Float64Array | Int32Array;
    const validity = validityOf(column);
    for (let i = 0; i < ids.length; i++) {
      if (validity && !hasBit(validity, column.offset + i)) continue;
      counts[ids[i]!]!++;
      sums[ids[i]!]! += values[i]!;
    }
  }

  #addCells(column: Data, ids: Int32Array): void {
    const counts = this.#counts;
    const sums = this.#sums;
    const rounds = this.#type === FLOAT64;
    const read = cellReader(column);
    this.#bound = Infinity;
    for (let i = 0; i < ids.length; i++) {
      const cell = read(i);
      if (cell === null) continue;
      const id = ids[i]!;
      counts[id]!++;
      if (typeof cell === "number" || typeof cell === "boolean") {
        const sum = sums[id]! + Number(cell);
        if (rounds || Math.abs(sum) <= Number.MAX_SAFE_INTEGER) {
          sums[id] = sum;
          continue;
        }
      }
      this.#rests[id] = plus(this.#rests[id], asDecimal(cell));
    }
  }

  result(start: number, end: number): Data {
    return columnOf(
      eachGroup(start, end, (id) => this.#resultOf(id)),
      this.#divides ? FLOAT64 : this.#type,
    );
  }

  #resultOf(id: number): Value {
    const count = this.#counts[id];
    if (!count) return this.#none;
    const rest = this.#rests[id];
    const sum = this.#sums[id]!;
    const total = rest && this.#type !== FLOAT64 ? plus(rest, asDecimal(sum)) : sum + Number(rest ?? 0);
    if (this.#divides) return Number(total) / count;
    return total instanceof Decimal && this.#type.typeId !== Type.Decimal && total.scale === 0
      ? total.unscaled
      : total;
  }
}

function plus(a: Decimal | undefined, b: Decimal): Decimal {
  if (!a) return b;
  if (a.scale === b.scale) return new Decimal(a.unscaled + b.unscaled, a.scale);
  const [coarse, fine] = a.scale < b.scale ? [a, b] : [b, a];
  return new Decimal(coarse.unscaled * 10n ** BigInt(fine.scale - coarse.scale) + fine.unscaled, fine.scale);
}
