// What a snippet's `ask(columns, { about, timeout, otherwise })` puts to the run.
import * as v from "valibot";
import { answerColumns, askProblems, readAnswer } from "../../operators/ask.ts";
import { restoreVariables, saveVariables } from "../../snippets/javascript/saved-variables.ts";
import { readOptions, refuser } from "../../steps/read-options.ts";
import type { Row } from "../../tables/value.ts";
import { millisecondsIn } from "../../validation/duration.ts";
import { isRecord } from "../../validation/is-record.ts";
import { messageOf } from "../../validation/message-of.ts";
import { policySchemas } from "../../workflow/policy.ts";
import type { IterationPath } from "../loops/iteration.ts";
import { type Asking, questionId } from "./asking.ts";

export interface SnippetPlace {
  readonly operator: string;
  readonly iterations: IterationPath;
  /** In the operator's input. None for a snippet that is about no one row. */
  readonly row: number | undefined;
  /** How many asks came before it there. */
  readonly number: number;
  /** From 1. */
  readonly attempt: number;
}

const schemas = {
  about: v.optional(v.unknown()),
  timeout: policySchemas.timeout,
  otherwise: v.optional(v.unknown()),
};

const refuse = refuser("ask");

/** Throws a `TypeError` on arguments that are not valid. */
export function snippetAsking(place: SnippetPlace, given: unknown, options: unknown = {}): Asking {
  const { operator, iterations, row = 0, number, attempt } = place;
  const { columns } = readOptions("ask", { columns: answerColumns }, { columns: given });
  const { about = {}, timeout, otherwise } = readOptions("ask", schemas, options);
  for (const problem of askProblems({ columns, otherwise })) refuse(problem);
  return {
    id: questionId(operator, iterations, `#${row}${number > 0 ? `.${number}` : ""}`),
    operator,
    iterations,
    rows: [rowOf(about)],
    columns,
    timeout: timeout === undefined ? undefined : millisecondsIn(timeout),
    otherwise: otherwise === undefined ? undefined : readAnswer(columns, otherwise),
    attempt,
    inSnippet: true,
  };
}

/** A copy, since the snippet may go on to change what it has shown. */
function rowOf(about: unknown): Row {
  let copy: unknown;
  try {
    copy = restoreVariables(saveVariables({ about }))["about"];
  } catch (error) {
    refuse(messageOf(error));
  }
  const isRow =
    isRecord(copy) && [Object.prototype, null].includes(Object.getPrototypeOf(copy) as object | null);
  return isRow ? (copy as Row) : refuse(`"about" must be the question's row: an object, such as { amount }`);
}
