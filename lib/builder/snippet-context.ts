// A function snippet's second argument, as the compiler sees it. Nothing here exists at run time.
import type { Step } from "../steps/step.ts";
import type { Duration } from "../validation/duration.ts";
import type { Answered, GivenAnswer, QuestionColumns } from "./value-types.ts";

export interface SnippetContext {
  /** Gives the step's result for this argument: from the journal, or by calling it. */
  readonly call: <Argument, Result>(
    step: Step<Argument, Result>,
    ...argument: NoInfer<undefined extends Argument ? [argument?: Argument] : [argument: Argument]>
  ) => Promise<Result>;
  /** Asks for these columns, and gives the answer. */
  readonly ask: <const Columns extends QuestionColumns>(
    columns: Columns,
    options?: {
      /** The question's one row. */
      readonly about?: object;
      readonly timeout?: Duration;
      /** The answer after `timeout`. */
      readonly otherwise?: NoInfer<GivenAnswer<Columns>>;
    },
  ) => Promise<Answered<Columns>>;
  /** Aborts on a timeout, a skip and a cancel. */
  readonly signal: AbortSignal;
  /** From 1. */
  readonly attempt: number;
}
