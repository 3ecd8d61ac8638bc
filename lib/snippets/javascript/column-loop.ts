// A loop written for one snippet and its arguments. Every call in it has one target, so V8 inlines the snippet and
// what makes its arguments, and leaves out each object that the snippet only looks into.
import type { RecordBatch } from "apache-arrow";
import { cellReader } from "../../tables/cell-reader.ts";
import { fieldNames } from "../../tables/column-types.ts";
import { compileIfAllowed, objectLiteral } from "../../tables/written-code.ts";
import type { Row } from "../../tables/value.ts";
import type { Variables } from "../host.ts";
import { RowFailure } from "./compiled.ts";
import type { SnippetContext } from "./snippet-context.ts";

/** Where it stopped: at the end, or at a row whose value is a promise. */
export type Stop = { readonly index: number; readonly pending: PromiseLike<unknown> } | undefined;

/** Fills `values` with what the snippet gives for each row. */
export type ColumnLoop = (values: unknown[]) => Stop;

/** A number in its code keeps V8 from sharing one loop, and what it has learned, between snippets. */
const numbers = new WeakMap<object, number>();
let numbered = 0;

/** For compiled text, which takes a plain row. */
export function textLoop(compiled: object, evaluate: unknown, batch: RecordBatch): ColumnLoop | undefined {
  const row = objectLiteral(fieldNames(batch.schema.fields), (_, at) => `c${at}(i)`);
  return loopOf(compiled, evaluate, row, batch.data.children.map(cellReader));
}

/** For a function, which takes a scope like this one with its row in it, and a context. */
export function functionLoop(
  source: object,
  scope: Variables,
  rowAt: (index: number) => Row,
  contextAt: (index: number) => SnippetContext,
): ColumnLoop | undefined {
  const own = objectLiteral(Object.keys(scope), (name, at) => (name === "row" ? "c0(i)" : `c${at + 2}`));
  return loopOf(source, source, `${own}, c1(i)`, [rowAt, contextAt, ...Object.values(scope)]);
}

/** `given` is the code of the arguments for row `i`, in which the parts are `c0`, `c1` and so on. */
function loopOf(owner: object, snippet: unknown, given: string, parts: unknown[]): ColumnLoop | undefined {
  if (!numbers.has(owner)) numbers.set(owner, ++numbered);
  const body = `// ${numbers.get(owner)}
    const [snippet, Failure, values] = c${parts.length};
    let i = 0;
    try { for (; i < values.length; i++) {
      const value = snippet(${given});
      if (typeof value === "object" && typeof value?.then === "function") return { index: i, pending: value };
      values[i] = value;
    } } catch (cause) { throw new Failure(i, cause); }`;
  const loop = compileIfAllowed<Stop>(parts.length + 1, body);
  return loop && ((values) => loop([...parts, [snippet, RowFailure, values]]));
}
