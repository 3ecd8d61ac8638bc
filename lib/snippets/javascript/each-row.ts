// Evaluates an expression for every row of a batch, reading only the columns that it needs.
import type { RecordBatch } from "apache-arrow";
import { type Awaitable, isPending } from "../../../actors/awaitable.ts";
import type { Attempt, Variables } from "../host.ts";
import { batchOf } from "../../tables/batch-of.ts";
import { rowReader } from "../../tables/row-reader.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import { checkedRowReader, type OnRead } from "./checked-row.ts";
import { type ColumnLoop, functionLoop, type Stop, textLoop } from "./column-loop.ts";
import { type Compiled, RowFailure, rowScope } from "./compiled.ts";
import { contextOf, type SnippetContext } from "./snippet-context.ts";

/** From this many rows, it pays to write a loop for a snippet. */
const MANY_ROWS = 4096;

/** `throwIfOver` throws once the run or the attempt is over, so that an async snippet is not called for the rest of its batch. */
export function eachRow(
  compiled: Compiled,
  batch: RecordBatch,
  scope: Variables,
  attempt: Attempt,
  throwIfOver: () => void,
  onRead?: OnRead,
): Awaitable<unknown[]> {
  const needed = compiled.columns && onlyColumns(batch, compiled.columns);
  const read = needed ? rowReader(needed) : checkedRowReader(batch, onRead);
  const evaluate = compiled.forRows(scope);
  const values = new Array<unknown>(batch.numRows);
  const contextAt = (index: number): SnippetContext => contextOf(attempt, index);
  const valueAt = (index: number): unknown => evaluate(read(index), contextAt(index));
  let loop: ColumnLoop | undefined;
  if (batch.numRows >= MANY_ROWS) {
    if (compiled.source) loop = functionLoop(compiled.source, rowScope(scope), read, contextAt);
    else if (needed && compiled.ignoresContext) loop = textLoop(compiled, evaluate, needed);
  }
  const stop = loop ? loop(values) : oneByOne(values, valueAt);
  return stop ? finishLater(stop, values, valueAt, throwIfOver) : values;
}

function oneByOne(values: unknown[], valueAt: (index: number) => unknown): Stop {
  let index = 0;
  try {
    for (; index < values.length; index++) {
      const value = valueAt(index);
      if (isPending(value)) return { index, pending: value };
      values[index] = value;
    }
  } catch (cause) {
    throw new RowFailure(index, cause);
  }
  return undefined;
}

async function finishLater(
  { index: first, pending }: NonNullable<Stop>,
  values: unknown[],
  valueAt: (index: number) => unknown,
  throwIfOver: () => void,
): Promise<unknown[]> {
  for (let index = first; index < values.length; index++) {
    if (index > first) throwIfOver();
    try {
      values[index] = await (index === first ? pending : valueAt(index));
    } catch (cause) {
      throw new RowFailure(index, cause);
    }
  }
  return values;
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
