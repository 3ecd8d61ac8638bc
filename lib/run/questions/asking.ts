import type { Awaitable } from "../../../actors/awaitable.ts";
import type { AnswerColumns } from "../../operators/ask.ts";
import type { Row } from "../../tables/value.ts";
import type { IterationPath } from "../loops/iteration.ts";

/** A value for each of the question's columns. */
export type Answer = Readonly<Record<string, unknown>>;

/** What a question shows. */
export interface Shown {
  /** Names its place, and is the same in every process. */
  readonly id: string;
  readonly operator: string;
  /** The iteration of each enclosing loop, from 0, outermost first. */
  readonly iterations: IterationPath;
  readonly rows: readonly Row[];
  /** What an answer holds. */
  readonly columns: AnswerColumns;
}

/** A question as an operator or a snippet puts it. It is plain data, so that it can leave a thread or a lane. */
export interface Asking extends Shown {
  /** In milliseconds. */
  readonly timeout?: number | undefined;
  readonly otherwise?: Answer | undefined;
  /** From 1. A retry puts a question that has expired anew. */
  readonly attempt?: number | undefined;
  readonly inSnippet?: boolean | undefined;
}

/** What an `ask` needs of its run, in whichever lane or thread. */
export interface Asker {
  /** Gives a valid answer, or `park` if the work is to be set aside until there is one. May throw a `TimeoutError`. */
  ask(asking: Asking): Awaitable<Answer | "park">;
  /**
   * For work that has parked, in this run or an earlier one. False if it can go on now. Otherwise `wake` is called,
   * once, when the first of these is answered or expires.
   */
  watch?(askings: readonly Asking[], wake: () => void): Awaitable<boolean>;
}

/** Such as `review@3.0`. The operator's id is escaped, so that no two clash and none holds an equals sign. */
export function questionId(operator: string, iterations: IterationPath, inSnippet = ""): string {
  const name = operator.replaceAll(/[%@=]/g, encodeURIComponent);
  const place = iterations.map(({ iteration }) => iteration).join(".") + inSnippet;
  return place === "" ? name : `${name}@${place}`;
}
