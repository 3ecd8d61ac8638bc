import * as v from "valibot";
import type { LoopDefinition, OperatorDefinition } from "./define-operator.ts";
import type { PropertiesOf } from "../validation/schemas.ts";
import { columnName, snippetSource, variableNameProblems } from "./properties.ts";
import { count, positive } from "../validation/schemas.ts";

const properties = {
  update: v.optional(v.pipe(snippetSource, v.description("Statements, once per iteration, after the body"))),
  condition: v.optional(v.pipe(snippetSource, v.description("An expression: go again while it is true"))),
  resultAs: v.optional(
    v.pipe(v.string(), v.description("A name for this iteration's rows, in both snippets")),
  ),
  collect: v.optional(
    v.pipe(v.picklist(["all", "last", "none"]), v.description("Whose rows to keep")),
    "all",
  ),
  iterationColumn: v.optional(v.pipe(columnName, v.description("A new column for the iteration's number"))),
  schema: v.optional(
    v.pipe(v.picklist(["strict", "merge"]), v.description("merge fills new and missing columns with nulls")),
    "strict",
  ),
  maxIterations: v.nullish(
    v.pipe(positive, v.description("The most iterations of one entry; null for no cap")),
  ),
  onMaxIterations: v.optional(
    v.pipe(v.picklist(["fail", "stop"]), v.description("stop ends the loop at its cap, with a warning")),
    "fail",
  ),
  onError: v.optional(
    v.pipe(
      v.picklist(["fail", "skip"]),
      v.description("skip leaves out an iteration whose body fails, and goes on"),
    ),
    "fail",
  ),
  maxFailures: v.optional(v.pipe(count, v.description("How many iterations one entry may skip"))),
};

export type LoopEndProperties = PropertiesOf<typeof properties>;

const definition: Omit<OperatorDefinition<typeof properties>, "open"> = {
  type: "loopEnd",
  description: "Closes a loop, keeps its rows, and decides whether to go again",
  ports: { input: "list" },
  properties,
  requiresMaterializedExecution: true,
  reusesOutputStorageOnReExecution: true,
  check: ({ resultAs, onError, maxFailures }) => [
    ...(resultAs === undefined ? [] : variableNameProblems("resultAs", resultAs)),
    ...(maxFailures !== undefined && onError !== "skip" ? [`"maxFailures" needs "onError": "skip"`] : []),
  ],
  snippets: ({ update, condition }) => [
    ...(update === undefined ? [] : [{ name: "update", kind: "statements", source: update } as const]),
    ...(condition === undefined
      ? []
      : [{ name: "condition", kind: "expression", source: condition } as const]),
  ],
};

export const loopEnd: LoopDefinition = { ...definition, role: "loopEnd" };
