// The row that a function is given. A misspelt column would read as undefined, and give a wrong result in silence.
// Nothing tells beforehand which columns the function needs, so each cell is decoded when it is asked for.
import type { RecordBatch, Schema } from "apache-arrow";
import { type CellReader, cellReader } from "../../tables/cell-reader.ts";
import { ColumnError } from "../../tables/column-error.ts";
import { missingColumn } from "../../tables/missing-column.ts";
import { rowReader } from "../../tables/row-reader.ts";
import type { Row } from "../../tables/value.ts";

/** What the language and test runners look for on any object. */
const PROBES = new Set(["then", "toJSON", "nodeType", "$$typeof", "asymmetricMatch"]);
/** The rows of a smaller batch are filled at once, which lets a debugger show them. */
const MANY_ROWS = 512;

interface Source {
  readonly schema: Schema;
  readonly cells: ReadonlyMap<string | symbol, CellReader>;
}

/** Reads rows on which a column that the batch lacks is an error. In all else they are plain objects. */
export function checkedRowReader(batch: RecordBatch): (index: number) => Row {
  const { schema, data, numRows } = batch;
  if (numRows < MANY_ROWS) {
    const read = rowReader(batch);
    const checks: ProxyHandler<Row> = { get: (row, name) => checkedCell(row, name, schema) };
    return (index) => new Proxy(read(index), checks);
  }
  const cells = new Map(schema.fields.map(({ name }, at) => [name, cellReader(data.children[at]!)]));
  const source = { schema, cells };
  return (index) => new Proxy(new LazyRow(source, index), traps) as unknown as Row;
}

function checkedCell(row: object, name: string | symbol, schema: Schema): unknown {
  if (name in row || typeof name === "symbol" || PROBES.has(name)) return Reflect.get(row, name);
  const { message } = missingColumn(name, schema);
  throw new ColumnError(`${message} A copy, { ...row }, is not checked.`, name);
}

class LazyRow {
  readonly #source: Source;
  readonly #index: number;
  #isFilled = false;

  constructor(source: Source, index: number) {
    this.#source = source;
    this.#index = index;
  }

  static get(row: LazyRow, name: string | symbol): unknown {
    const read = !row.#isFilled && row.#source.cells.get(name);
    if (read) {
      const value = read(row.#index);
      // A list or an object must be the same one each time, since it may be changed.
      if (typeof value !== "object" || value === null) return value;
      return Object.hasOwn(row, name) ? Reflect.get(row, name) : (define(row, name, value), value);
    }
    return checkedCell(LazyRow.whole(row), name, row.#source.schema);
  }

  /** Makes it a plain object with all its cells, in their order. */
  static whole(row: LazyRow): LazyRow {
    if (row.#isFilled) return row;
    row.#isFilled = true;
    for (const [name, read] of row.#source.cells) {
      const value: unknown = Object.hasOwn(row, name) ? Reflect.get(row, name) : read(row.#index);
      Reflect.deleteProperty(row, name);
      define(row, name, value);
    }
    return Object.setPrototypeOf(row, Object.prototype) as LazyRow;
  }

  /** `console.log` looks past a proxy. */
  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return Object.fromEntries(Object.entries(this));
  }
}

function define(row: object, name: string | symbol, value: unknown): void {
  Object.defineProperty(row, name, { value, writable: true, enumerable: true, configurable: true });
}

/** Whatever is done to a row, other than reading a cell, is done to the whole of it. */
const traps: ProxyHandler<LazyRow> = {
  ...Object.fromEntries(
    (Object.getOwnPropertyNames(Reflect) as "has"[]).map((trap) => [
      trap,
      (row: LazyRow, ...rest: [string]) => Reflect[trap](LazyRow.whole(row), ...rest),
    ]),
  ),
  get: (row, name) => LazyRow.get(row, name),
};
