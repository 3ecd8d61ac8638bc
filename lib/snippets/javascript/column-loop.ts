// A loop written for one text snippet and its columns. Every call in it has one target, so V8 inlines the snippet
// and the column readers, and makes no object for the row at all.
import type { RecordBatch } from "apache-arrow";
import { cellReader } from "../../tables/cell-reader.ts";
import { type Compiled, RowFailure } from "./compiled.ts";

/** Where it stopped: at the end, or at a row whose value is a promise. */
export type Stop = { readonly index: number; readonly pending: PromiseLike<unknown> } | undefined;

type Loop = (snippet: unknown, readers: unknown[], values: unknown[], failure: typeof RowFailure) => Stop;

const loops = new WeakMap<Compiled, Map<string, Loop>>();
let writtenSoFar = 0;

/** Fills `values` with what `evaluate` gives for each row. */
export function runColumnLoop(
  compiled: Compiled,
  evaluate: unknown,
  batch: RecordBatch,
  values: unknown[],
): Stop {
  const columns = batch.schema.fields.map(({ name }) => name);
  const known = loops.get(compiled) ?? new Map<string, Loop>();
  const key = JSON.stringify(columns);
  const loop = known.get(key) ?? writeLoop(columns);
  loops.set(compiled, known.set(key, loop));
  return loop(evaluate, batch.data.children.map(cellReader), values, RowFailure);
}

function writeLoop(columns: readonly string[]): Loop {
  const row = `{ ${columns.map((name, at) => `${keyFor(name)}: c${at}(i)`).join()} }`;
  // The number keeps V8 from sharing one loop, and what it has learned, between snippets.
  const body = `// ${++writtenSoFar}
    let i = 0;
    try { for (; i < values.length; i++) {
      const value = snippet(${row});
      if (typeof value === "object" && typeof value?.then === "function") return { index: i, pending: value };
      values[i] = value;
    } } catch (cause) { throw new Failure(i, cause); }`;
  const readers = columns.map((_, at) => `c${at}`);
  // oxlint-disable-next-line typescript/no-implied-eval -- names enter as JSON strings only
  return new Function("snippet", `[${readers.join()}]`, "values", "Failure", body) as Loop;
}

/** Only as a computed key is `__proto__` an ordinary one. */
function keyFor(name: string): string {
  return name === "__proto__" ? `["__proto__"]` : JSON.stringify(name);
}
