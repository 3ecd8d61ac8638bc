// Tells `events$` of the attempts of one operator, row or call.
import { causesOf } from "../../../actors/fatal.ts";
import type { Failure, LoopState, Retry } from "../../../actors/operator.ts";
import { adviceOf } from "../../steps/advice.ts";
import type { Policy } from "../../workflow/policy.ts";
import type { Failed, OfAttempt } from "../events.ts";
import { Iteration } from "../loops/iteration.ts";
import type { Reporter } from "../reporter.ts";
import { runErrorFrom } from "../run-error.ts";

export class AttemptTeller {
  readonly #events: Reporter["events"];
  readonly #operator: string;
  readonly #within: Omit<OfAttempt, "operator" | "iterations">;
  #open: (OfAttempt & { readonly attempt: number }) | undefined;

  constructor(
    { events }: Reporter,
    operator: string,
    within: Omit<OfAttempt, "operator" | "iterations"> = {},
  ) {
    this.#events = events;
    this.#operator = operator;
    this.#within = within;
  }

  placeIn(state: LoopState | undefined): OfAttempt {
    return {
      operator: this.#operator,
      iterations: state instanceof Iteration ? state.path() : [],
      ...this.#within,
    };
  }

  /** Without a `state`, each failure has its own. */
  retryOf(policy: Policy | undefined, state?: LoopState): Retry | undefined {
    return (
      policy?.retry && {
        ...policy.retry,
        adviceOf,
        onWait: (failure, delay) => {
          const { reason: message, attempts } = runErrorFrom(failure);
          const place = this.placeIn(failure.state ?? state);
          this.#events.next({ type: "retrying", ...place, attempt: attempts + 1, delay, message });
        },
      }
    );
  }

  /** Gives a gate's answer back. */
  waiting<Answer extends { readonly reason: string } | "park" | undefined>(
    answer: Answer,
    state: LoopState | undefined,
  ): Answer {
    if (typeof answer === "object")
      this.#events.next({ type: "waiting", ...this.placeIn(state), reason: answer.reason });
    return answer;
  }

  started(attempt: number, state: LoopState | undefined): void {
    this.#open = this.#events.observed ? { ...this.placeIn(state), attempt } : undefined;
    if (this.#open) this.#events.next({ type: "attemptStarted", ...this.#open });
  }

  ended(failure?: Failure): void {
    const open = this.#open;
    this.#open = undefined;
    if (open) this.#events.next({ type: "attemptEnded", ...open, ...(failure && this.errorOf(failure)) });
  }

  errorOf(failure: Failure): Required<Failed> {
    const error = runErrorFrom(failure);
    return { error, errorType: errorTypeOf(error) };
  }
}

/** That of the user's own error. A class that sets no name is known by its own, and Python's by its message. */
export function errorTypeOf(error: Error): string {
  const own = causesOf(error).find(({ name }) => name !== "RunError" && name !== "SnippetError");
  const worded = /^([\w.]+(?:Error|Exception)):/.exec("reason" in error ? String(error.reason) : "")?.[1];
  if (!own) return worded ?? error.name;
  return typeof own["name"] === "string" && own["name"] !== "Error"
    ? own["name"]
    : (own.constructor?.name ?? "Object");
}
