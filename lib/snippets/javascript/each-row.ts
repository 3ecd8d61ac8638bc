// Evaluates an expression for every row of a batch, reading only the columns that it needs.
import type { RecordBatch, Schema } from "apache-arrow";
import { andThen, type Awaitable, isPending } from "../../../actors/awaitable.ts";
import type { Snippet, Variables } from "../host.ts";
import { batchOf } from "../../tables/batch-of.ts";
import { missingColumn } from "../../tables/missing-column.ts";
import { rowReader } from "../../tables/row-reader.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import type { Row } from "../../tables/value.ts";
import { runColumnLoop, type Stop } from "./column-loop.ts";
import { type Compiled, RowFailure } from "./compiled.ts";
import type { MentionedColumns } from "./mentioned-columns.ts";

/** From this many rows, it pays to look into a function and to write a loop for it. */
const MANY_ROWS = 4096;

/** What libraries look for on any object. */
const PROBES = new Set(["then", "toJSON", "length", "inspect", "nodeType", "$$typeof", "asymmetricMatch"]);

const watched = new WeakMap<Compiled, Schema>();
const functionColumns = new WeakMap<Compiled, Promise<ReadonlySet<string> | undefined>>();

/** `throwIfOver` throws once the run or the attempt is over, so that an async snippet is not called for the rest of its batch. */
export function eachRow(
  snippet: Snippet,
  compiled: Compiled,
  batch: RecordBatch,
  scope: Variables,
  throwIfOver: () => void,
): Awaitable<unknown[]> {
  const { numRows, schema } = batch;
  const known = compiled.source && numRows >= MANY_ROWS ? columnsOf(snippet, compiled) : compiled.columns;
  return andThen(known, (columns) => {
    const needed = columns && onlyColumns(batch, columns);
    const watchedRows = needed ? 0 : rowsToWatch(compiled, batch);
    const evaluate = compiled.forRows(scope);
    const plain = rowReader(needed ?? batch);
    const values = new Array<unknown>(numRows);
    const valueAt = (index: number): unknown =>
      evaluate(index < watchedRows ? watch(plain(index), schema, compiled.mentions) : plain(index));

    const oneByOne = (from: number, to: number): Stop => {
      let index = from;
      try {
        for (; index < to; index++) {
          const value = valueAt(index);
          if (isPending(value)) return { index, pending: value };
          values[index] = value;
        }
      } catch (cause) {
        throw new RowFailure(index, cause);
      }
      return undefined;
    };
    const stop =
      numRows < MANY_ROWS || (compiled.source && compiled.readsAttempt) || !mayCompile()
        ? oneByOne(0, numRows)
        : (oneByOne(0, watchedRows) ?? runColumnLoop(compiled, needed ?? batch, scope, values, watchedRows));
    return stop ? finishLater(stop, values, valueAt, throwIfOver) : values;
  });
}

/**
 * A misspelt column would read as undefined and give a wrong result in silence. Watching for that is slow,
 * so it is done on every row only when the snippet names a missing column, and else on the first row.
 */
function rowsToWatch(compiled: Compiled, { schema, numRows }: RecordBatch): number {
  const { names, computes } = compiled.mentions;
  if (watched.get(compiled) === schema) return computes ? 1 : 0;
  if (names.some((name) => !schema.fields.some((field) => field.name === name))) return numRows;
  watched.set(compiled, schema);
  return 1;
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

function columnsOf(snippet: Snippet, compiled: Compiled): Promise<ReadonlySet<string> | undefined> {
  const columns =
    functionColumns.get(compiled) ??
    import("./columns-of-function.ts").then(({ columnsOfFunction }) => columnsOfFunction(snippet));
  functionColumns.set(compiled, columns);
  return columns;
}

let compiles: boolean | undefined;

/** A page's content security policy may forbid it, and function snippets must still work there. */
function mayCompile(): boolean {
  try {
    // oxlint-disable-next-line typescript/no-implied-eval
    return (compiles ??= Boolean(new Function("")));
  } catch {
    return (compiles = false);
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

function watch(row: Row, schema: Schema, { names }: MentionedColumns): Row {
  return new Proxy(row, {
    get(target, name): unknown {
      if (typeof name === "symbol" || name in target) return Reflect.get(target, name);
      if (PROBES.has(name) && !names.includes(name)) return undefined;
      throw missingColumn(name, schema);
    },
  });
}
