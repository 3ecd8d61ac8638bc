// Evaluates an expression for every row of a batch, reading only the columns that it needs.
import type { RecordBatch, Schema } from "apache-arrow";
import { type Awaitable, isPending } from "../../actors/awaitable.ts";
import type { Variables } from "../snippets/host.ts";
import { batchOf } from "../tables/batch-of.ts";
import { missingColumn } from "../tables/missing-column.ts";
import { rowReader } from "../tables/row-reader.ts";
import { schemaOf } from "../tables/schema-of.ts";
import type { Row } from "../tables/value.ts";
import type { Compiled } from "./compiled.ts";

/** What libraries look for on any object. */
const PROBES = new Set(["then", "toJSON", "length", "inspect", "nodeType", "$$typeof", "asymmetricMatch"]);

const watched = new WeakMap<Compiled, Schema>();

export function eachRow(
  compiled: Compiled,
  batch: RecordBatch,
  scope: Variables,
  use: (value: unknown, index: number) => void,
): Awaitable<void> {
  const evaluate = compiled.forRows(scope);
  const { columns } = compiled;
  const needed = columns ? onlyColumns(batch, columns) : batch;
  const plain = rowReader(needed ?? batch);
  // A misspelt column would read as undefined and give a wrong result in silence. Watching for that is slow,
  // so it is done on every row only when the text names a missing column, and else on the first row.
  let watchedRows = needed ? 0 : batch.numRows;
  if (!columns && watched.get(compiled) !== batch.schema) {
    watched.set(compiled, batch.schema);
    watchedRows = 1;
  }
  const rowAt = (index: number): Row =>
    index < watchedRows ? watch(plain(index), batch.schema) : plain(index);

  const finishLater = async (pending: PromiseLike<unknown>, from: number): Promise<void> => {
    use(await pending, from);
    for (let index = from + 1; index < batch.numRows; index++) use(await evaluate(rowAt(index)), index);
  };
  for (let index = 0, count = batch.numRows; index < count; index++) {
    const value = evaluate(rowAt(index));
    if (typeof value === "object" && isPending(value)) return finishLater(value, index);
    use(value, index);
  }
}

/** Undefined if one of them is missing. */
function onlyColumns(batch: RecordBatch, names: ReadonlySet<string>): RecordBatch | undefined {
  const { fields } = batch.schema;
  const isNeeded = (_: unknown, index: number): boolean => names.has(fields[index]?.name ?? "");
  const needed = fields.filter(isNeeded);
  if (needed.length < names.size) return undefined;
  if (needed.length === fields.length) return batch;
  const data = batch.data.children.filter(isNeeded);
  const schema = schemaOf(
    needed.map(({ name }) => name),
    data.map(({ type }) => type),
  );
  return batchOf(schema, data, batch.numRows);
}

function watch(row: Row, schema: Schema): Row {
  return new Proxy(row, {
    get(target, name): unknown {
      if (typeof name === "symbol" || name in target || PROBES.has(name)) return Reflect.get(target, name);
      throw missingColumn(name, schema);
    },
  });
}
