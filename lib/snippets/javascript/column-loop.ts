// A loop written for one snippet and its columns. Every call in it has one target, so V8 inlines the snippet
// and the column readers, and makes no object for the row at all.
import type { RecordBatch } from "apache-arrow";
import type { Variables } from "../host.ts";
import { cellReader } from "../../tables/cell-reader.ts";
import { type Compiled, RowFailure } from "./compiled.ts";

/** Where it stopped: at the end, or at a row whose value is a promise. */
export type Stop = { readonly index: number; readonly pending: PromiseLike<unknown> } | undefined;

type Loop = (
  snippet: unknown,
  readers: unknown[],
  variables: unknown[],
  values: unknown[],
  from: number,
  failure: typeof RowFailure,
) => Stop;

const loops = new WeakMap<Compiled, Map<string, Loop>>();
let writtenSoFar = 0;

/** Fills `values` from `from` on. */
export function runColumnLoop(
  compiled: Compiled,
  batch: RecordBatch,
  scope: Variables,
  values: unknown[],
  from: number,
): Stop {
  const columns = batch.schema.fields.map(({ name }) => name);
  const variables = compiled.source ? Object.keys(scope).filter((name) => name !== "row") : [];
  const known = loops.get(compiled) ?? new Map<string, Loop>();
  const key = JSON.stringify([columns, variables]);
  const loop = known.get(key) ?? writeLoop(columns, compiled.source ? variables : undefined);
  loops.set(compiled, known.set(key, loop));
  const readers = batch.data.children.map(cellReader);
  const given = variables.map((name) => scope[name]);
  return loop(compiled.source ?? compiled.forRows(scope), readers, given, values, from, RowFailure);
}

/** A function takes its scope, with `row` in it; text has its variables already, and takes the row. */
function writeLoop(columns: readonly string[], variables: readonly string[] | undefined): Loop {
  const row = `{ ${columns.map((name, at) => `${keyFor(name)}: c${at}(i)`).join()} }`;
  const argument = variables
    ? `{ ${variables.map((name, at) => `${keyFor(name)}: v${at},`).join("")} row: ${row} }`
    : row;
  // The number keeps V8 from sharing one loop, and what it has learned, between snippets.
  const body = `// ${++writtenSoFar}
    let i = from;
    try { for (; i < values.length; i++) {
      const value = snippet(${argument});
      if (typeof value === "object" && typeof value?.then === "function") return { index: i, pending: value };
      values[i] = value;
    } } catch (cause) { throw new Failure(i, cause); }`;
  const [readers, given] = [columns.map((_, at) => `c${at}`), variables?.map((_, at) => `v${at}`) ?? []];
  // oxlint-disable-next-line typescript/no-implied-eval -- names enter as JSON strings only
  return new Function(
    "snippet",
    `[${readers.join()}]`,
    `[${given.join()}]`,
    "values",
    "from",
    "Failure",
    body,
  ) as Loop;
}

/** Only as a computed key is `__proto__` an ordinary one. */
function keyFor(name: string): string {
  return name === "__proto__" ? `["__proto__"]` : JSON.stringify(name);
}
