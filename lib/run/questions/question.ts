import type { AnswerColumns } from "../../operators/ask.ts";
import type { Row } from "../../tables/value.ts";
import type { IterationPath } from "../loops/iteration.ts";

export interface Question {
  /** The same in every process. */
  readonly id: string;
  readonly operator: string;
  /** The iteration of each enclosing loop, from 0, outermost first. */
  readonly iterations: IterationPath;
  readonly rows: readonly Row[];
  /** What an answer holds. */
  readonly columns: AnswerColumns;
}

/** A value for each of the question's columns. */
export type Answer = Readonly<Record<string, unknown>>;

/** Such as `review@3.0`. The operator's id is escaped, so that no two clash and none holds an equals sign. */
export function questionId(operator: string, iterations: IterationPath): string {
  const name = operator.replaceAll(/[%@=]/g, encodeURIComponent);
  return iterations.length === 0 ? name : `${name}@${iterations.map(({ iteration }) => iteration).join(".")}`;
}

/** Lanes ask in the order in which they happen to get there. */
export function byIterations({ iterations: a }: Question, { iterations: b }: Question): number {
  const differences = a.map(({ iteration }, depth) => iteration - (b[depth]?.iteration ?? iteration));
  return differences.find(Boolean) ?? 0;
}

/** The run has done and committed all that it can without these answers. */
export class WaitingError extends Error {
  override readonly name = "WaitingError";

  constructor(readonly questions: readonly Question[]) {
    const shown = questions.slice(0, 5).map(({ id }) => JSON.stringify(id));
    const more = questions.length - shown.length;
    super(`the run waits for an answer to ${shown.join(", ")}${more > 0 ? ` and ${more} more` : ""}`);
  }
}
