// The row that a function is given. A misspelt column would read as undefined, and give a wrong result in silence.
// Nothing tells beforehand which columns the function needs, so each cell is decoded when it is asked for.
import type { RecordBatch, Schema } from "apache-arrow";
import { type CellReader, cellReader } from "../../tables/cell-reader.ts";
import { ColumnError } from "../../tables/column-error.ts";
import { missingColumn } from "../../tables/missing-column.ts";
import { rowReader } from "../../tables/row-reader.ts";
import type { Row } from "../../tables/value.ts";
import { compileIfAllowed } from "../../tables/written-code.ts";

/** What the language and test runners look for on any object. */
const PROBES = new Set(["then", "toJSON", "nodeType", "$$typeof", "asymmetricMatch"]);
/** The rows of a smaller batch are filled at once, which lets a debugger show them. */
const MANY_ROWS = 512;

interface Checks<T extends object> extends ProxyHandler<T> {
  get(row: T, name: string | symbol): unknown;
}

interface Source {
  readonly schema: Schema;
  readonly cells: ReadonlyMap<string | symbol, CellReader>;
}

export type OnRead = (index: number, name: string | symbol, cell: unknown) => void;

/** Reads rows on which a column that the batch lacks is an error. In all else they are plain objects. */
export function checkedRowReader(batch: RecordBatch, onRead?: OnRead): (index: number) => Row {
  const { schema, data, numRows } = batch;
  if (numRows < MANY_ROWS) {
    const read = rowReader(batch);
    const checks: Checks<Row> = { get: (row, name) => checkedCell(row, name, schema) };
    return (index) => new Proxy(read(index), onRead ? telling(checks, onRead, index) : checks);
  }
  const cells = new Map(schema.fields.map(({ name }, at) => [name, cellReader(data.children[at]!)]));
  const source = { schema, cells };
  const checks = { get: writtenGet(cells) ?? LazyRow.get, ...traps };
  return (index) =>
    new Proxy(new LazyRow(source, index), onRead ? telling(checks, onRead, index) : checks) as unknown as Row;
}

function telling<T extends object>(checks: Checks<T>, onRead: OnRead, index: number): Checks<T> {
  return {
    ...checks,
    get(row, name) {
      const cell = checks.get(row, name);
      onRead(index, name, cell);
      return cell;
    },
  };
}

/** `LazyRow.get` with a branch for each column, in which V8 can inline that column's reader. */
function writtenGet(cells: Source["cells"]): typeof LazyRow.get | undefined {
  const cases = Array.from(
    cells.keys(),
    (name, at) => `case ${JSON.stringify(name)}: return c0.give(row, name, c${at + 1}(index));`,
  );
  const body = `return (row, name) => {
    const index = c0.unreadIndex(row);
    if (index >= 0) switch (name) { ${cases.join("")} }
    return c0.get(row, name);
  }`;
  return compileIfAllowed<typeof LazyRow.get>(cells.size + 1, body)?.([LazyRow, ...cells.values()]);
}

function checkedCell(row: object, name: string | symbol, schema: Schema): unknown {
  if (name in row || typeof name === "symbol" || PROBES.has(name)) return Reflect.get(row, name);
  const { message } = missingColumn(name, schema);
  throw new ColumnError(`${message} A copy, { ...row }, is not checked.`, name);
}

class LazyRow {
  readonly #source: Source;
  /** -1 once it is whole. */
  #index: number;

  constructor(source: Source, index: number) {
    this.#source = source;
    this.#index = index;
  }

  static unreadIndex(row: LazyRow): number {
    return row.#index;
  }

  static get(this: void, row: LazyRow, name: string | symbol): unknown {
    const read = row.#index >= 0 && row.#source.cells.get(name);
    if (read) return LazyRow.give(row, name, read(row.#index));
    return checkedCell(LazyRow.whole(row), name, row.#source.schema);
  }

  /** A list or an object must be the same one each time, since it may be changed. */
  static give(row: LazyRow, name: string | symbol, value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    return Object.hasOwn(row, name) ? Reflect.get(row, name) : (define(row, name, value), value);
  }

  /** Makes it a plain object with all its cells, in their order. */
  static whole(row: LazyRow): LazyRow {
    const index = row.#index;
    if (index < 0) return row;
    row.#index = -1;
    for (const [name, read] of row.#source.cells) {
      const value: unknown = Object.hasOwn(row, name) ? Reflect.get(row, name) : read(index);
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
const traps: Omit<ProxyHandler<LazyRow>, "get"> = Object.fromEntries(
  (Object.getOwnPropertyNames(Reflect).filter((trap) => trap !== "get") as "has"[]).map((trap) => [
    trap,
    (row: LazyRow, ...rest: [string]) => Reflect[trap](LazyRow.whole(row), ...rest),
  ]),
);
