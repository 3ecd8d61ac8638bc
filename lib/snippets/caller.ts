// How a snippet calls steps and asks questions, in whichever language.
import type { Awaitable } from "../../actors/awaitable.ts";

/** A function snippet's second argument, and `dalsegno` in JavaScript text. */
export interface Caller {
  readonly call: (step: unknown, argument?: unknown) => Promise<unknown>;
  readonly ask: (columns: unknown, options?: unknown) => Promise<Readonly<Record<string, unknown>>>;
  readonly signal: AbortSignal;
  readonly attempt: number;
  /** For a step of another language. Gives the result as the text that an attempt gave, now or in an earlier run. */
  readonly callForeign: (call: ForeignCall) => Promise<string>;
}

/** What a step is given beside its argument. */
export interface StepContext {
  readonly signal: AbortSignal;
  /** From 1. */
  readonly attempt: number;
  /** Why the attempt before this one failed. */
  readonly lastError: Error | undefined;
  /** An idempotency key: the same for this call's retries, and for its repeat after a kill. */
  readonly key: string;
}

/** A call whose values stay in their language. */
export interface ForeignCall {
  readonly name: string;
  /** The function's text. */
  readonly text: string;
  /** `retry`, `timeout`, `version` and `maxAge`, as the user gave them. They are checked here. */
  readonly options: Readonly<Record<string, unknown>>;
  /** Those with one `id` are one quota. `limits` has `count`, `per` and `concurrency`. */
  readonly quotas: readonly {
    readonly id: string;
    readonly limits: Readonly<Record<string, unknown>>;
    readonly weight: number;
  }[];
  /** The argument's digest. */
  readonly argument: string;
  /** An error's `status`, `retryable` and `retryAfter` say whether and when to try again. */
  attempt(context: StepContext): Awaitable<{ readonly saved: string; readonly cost: number }>;
}
