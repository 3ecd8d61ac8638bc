import * as v from "valibot";
import type { LoopDefinition, OperatorDefinition } from "./define-operator.ts";
import type { PropertiesOf } from "../validation/schemas.ts";
import { columnName, snippetSource, variableNameProblems } from "./properties.ts";
import { count, positive } from "../validation/schemas.ts";
import { isRecord } from "../validation/is-record.ts";
import { limits } from "../validation/limits.ts";
import { suggest } from "../validation/nearest.ts";

const forms = {
  rows: v.strictObject({ rows: positive }),
  group: v.strictObject({ group: v.pipe(v.array(columnName), v.minLength(1)) }),
  times: v.strictObject({ times: count }),
  row: v.strictObject({ row: v.string() }),
  window: v.strictObject({ window: positive, step: v.optional(positive) }),
};

const each = v.union([forms.rows, forms.group, forms.times, forms.row, forms.window], ({ input }) => {
  if (isRecord(input) && typeof input["row"] === "number") return `"row" takes a name; did you mean "rows"?`;
  const unknown = Object.keys(isRecord(input) ? input : {}).find(
    (key) => key !== "step" && !Object.hasOwn(forms, key),
  );
  return unknown === undefined
    ? `expected {"rows": 1 or more}, {"group": [column names]}, {"times": 0 or more}, {"row": a name} or {"window": 1 or more, "step": 1 or more}`
    : `unknown key ${JSON.stringify(unknown)}${suggest(unknown, Object.keys(forms))}`;
});

export type Each = v.InferOutput<typeof each>;

const properties = {
  initialization: v.optional(
    v.pipe(snippetSource, v.description("Statements, once per entry into the loop")),
  ),
  output: v.optional(
    v.pipe(snippetSource, v.description("An expression: what the body gets this iteration")),
  ),
  each: v.optional(
    v.pipe(each, v.description("Rows, chunks or windows of rows, groups, or the whole input several times")),
  ),
  freshTable: v.optional(
    v.pipe(v.boolean(), v.description("Gives Python table anew each time, undoing changes in place")),
  ),
  concurrency: v.optional(
    v.pipe(positive, v.maxValue(limits.concurrency), v.description("How many iterations run at once")),
  ),
};

export type LoopStartProperties = PropertiesOf<typeof properties>;

function rowNameProblems(name: string): string[] {
  return name === "i"
    ? [`"each.row": "i" is the iteration's number`]
    : variableNameProblems("each.row", name);
}

const definition: Omit<OperatorDefinition<typeof properties>, "open"> = {
  type: "loopStart",
  description: "Opens a loop, and hands each iteration its rows",
  properties,
  requiresMaterializedExecution: true,
  check: (given) => [
    ...(given.each && given.output ? [`"each" takes the place of "output"; give one of them`] : []),
    ...(given.concurrency && !given.each ? [`"concurrency" needs "each"`] : []),
    ...(given.each && "row" in given.each ? rowNameProblems(given.each.row) : []),
  ],
  snippets: ({ initialization, output }) => [
    ...(initialization === undefined
      ? []
      : [{ name: "initialization", kind: "statements", source: initialization } as const]),
    ...(output === undefined ? [] : [{ name: "output", kind: "expression", source: output } as const]),
  ],
};

export const loopStart: LoopDefinition = { ...definition, role: "loopStart" };
