import type { AnswerColumns } from "../../operators/ask.ts";
import { toJson } from "../../tables/to-json.ts";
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

/** FNV-1a with two multipliers: it tells rows apart, and is no defence against forgery. */
export function rowsDigest({ rows }: Question): string {
  let [low, high] = [0x811c9dc5, 0x811c9dc5];
  for (const row of rows) {
    const text = JSON.stringify(toJson(row));
    for (let at = 0; at < text.length; at++) {
      low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
      high = Math.imul(high ^ text.charCodeAt(at), 0x5bd1e995);
    }
  }
  return `${low >>> 0}.${high >>> 0}`;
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
