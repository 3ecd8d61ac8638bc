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
  | ({
      readonly type: "iterationRan";
      readonly phase: "started" | "finished";
      readonly total: number;
      /** Why a finished one is to be skipped. */
      readonly skipped?: LoopFailure | undefined;
    } & OfLoop)
  | ({ readonly type: "iterationSkipped" } & OfLoop & LoopFailure)
  /** Of a call, and of an operator or a row with `retry`, `timeout` or `rate`. */
  | ({ readonly type: "attemptStarted"; readonly attempt: number } & OfAttempt)
  | ({ readonly type: "attemptEnded"; readonly attempt: number } & OfAttempt & Failed)
  | ({ readonly type: "callStarted" } & OfCall)
  /** A call is `abandoned` with its snippet. `cost` is that of all its attempts. */
  | ({
      readonly type: "callEnded";
      readonly outcome: "made" | "reused" | "failed" | "abandoned";
      readonly cost: number;
    } & OfCall &
      Failed)
  /** `attempt` is the one that starts in `delay` milliseconds. */
  | ({
      readonly type: "retrying";
      readonly attempt: number;
      readonly delay: number;
      readonly message: string;
    } & OfAttempt)
  /** For its `rate`, a `quota`, an `answer`, a stream's `reader` or a `breakpoint`. */
  | ({ readonly type: "waiting"; readonly reason: string } & OfAttempt)
  | { readonly type: "asked"; readonly question: Question }
  /** Or it has expired. */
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

export interface OfAttempt {
  readonly operator: string;
  readonly iterations: IterationPath;
  /** From 0, in the operator's input, where the snippet is about one row. */
  readonly row?: number | undefined;
  readonly step?: string;
  /** From 0, among the calls of that row, or of that run of the operator. */
  readonly call?: number;
}

type OfCall = OfAttempt & Required<Pick<OfAttempt, "step" | "call">>;

export interface Failed {
  readonly error?: Error;
  /** The name of the user's own error. */
  readonly errorType?: string;
}

export type Surround = <T>(work: () => T) => T;

/** Whoever hears a `callStarted` may put here what the step's function is to run in, such as its span. */
export const surroundings = new WeakMap<RunEvent, Surround | Promise<Surround | undefined>>();

export interface Warning {
  /** Absent when it is about the whole run. */
  readonly operator?: string;
  readonly message: string;
}
