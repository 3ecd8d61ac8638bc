import type { IterationPath } from "./loops/iteration.ts";
import type { Question } from "./questions/question.ts";
import type { LoopFailure } from "./tally.ts";

/** What `events$` tells. It completes after `completed`, `failed`, `cancelled` or `parked`, and never errors. */
export type RunEvent =
  | { readonly type: "started" }
  | { readonly type: "operatorStarted"; readonly operator: string }
  /** `total` is the most that this entry can have, where that is known. */
  | ({ readonly type: "iterationStarted"; readonly total?: number } & OfLoop)
  | ({ readonly type: "iterationEnded"; readonly again: boolean } & OfLoop)
  /** In a concurrent loop, when a lane works on it. The two above come in order. */
  | ({ readonly type: "iterationRan"; readonly phase: "started" | "finished" } & OfLoop)
  | ({ readonly type: "iterationSkipped" } & OfLoop & LoopFailure)
  /** Of an operator with `retry`, `timeout` or `rate`. */
  | ({ readonly type: "attemptStarted"; readonly attempt: number } & OfOperator)
  | ({ readonly type: "attemptEnded"; readonly attempt: number; readonly error?: Error } & OfOperator)
  /** `attempt` is the one that starts in `delay` milliseconds. */
  | ({
      readonly type: "retrying";
      readonly attempt: number;
      readonly delay: number;
      readonly message: string;
    } & OfOperator)
  /** For its `rate`, an `answer`, a stream's `reader` or a `breakpoint`. */
  | ({ readonly type: "waiting"; readonly reason: string } & OfOperator)
  | { readonly type: "asked"; readonly question: Question }
  | { readonly type: "answered"; readonly id: string }
  | { readonly type: "variablesEdited"; readonly loop: string }
  | ({ readonly type: "warning" } & Warning)
  /** `reason` tells of the breakpoint, if it was one. */
  | { readonly type: "paused"; readonly reason?: string }
  | { readonly type: "resumed" | "completed" | "cancelled" }
  | { readonly type: "parked"; readonly questions: readonly Question[] }
  | { readonly type: "failed"; readonly error: Error };

interface OfLoop {
  readonly loop: string;
  readonly iteration: number;
  /** The iterations of the loops around it, if there are any. */
  readonly outer?: IterationPath;
}

interface OfOperator {
  readonly operator: string;
  readonly iterations: IterationPath;
}

export interface Warning {
  /** Absent when it is about the whole run. */
  readonly operator?: string;
  readonly message: string;
}
