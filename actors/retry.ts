// Whether a failed attempt gets another, and when.
import { causesOf, isFatal } from "./fatal.ts";
import type { Failure, Retry } from "./operator.ts";

export type { Retry };

/** An error that asks for a wait beyond both this and `maxDelay` is final. */
const HOUR = 3_600_000;

export function mayRetry(retry: Retry | undefined, { cause, attempts = 1 }: Failure): boolean {
  if (!retry || attempts >= retry.attempts || isFatal(cause)) return false;
  const { isFinal, after } = retry.adviceOf(cause);
  return !isFinal && !isTooLong(after, retry);
}

export function retryDelay(retry: Retry, { cause, attempts = 1 }: Failure, random: number): number {
  // No delay stays none, even once the factor has grown to infinity.
  const grown = retry.delay && retry.delay * retry.factor ** (attempts - 1);
  return Math.max(Math.min(grown, retry.maxDelay) * (1 + random / 4), retry.adviceOf(cause).after);
}

export function isTooLong(after: number, retry: Pick<Retry, "maxDelay"> | undefined): boolean {
  return after > Math.max(HOUR, retry?.maxDelay ?? 0);
}

/** By what was thrown, which reaches the worker through a snippet, and so cannot carry anything of ours. */
const givenUp = new WeakMap<object, Failure>();

/** The failure that ends the attempts, with what is known of those that errands made. */
export function giveUp(retry: Retry | undefined, failure: Failure): Failure {
  const { cause, attempts = 1 } = failure;
  const inner = causesOf(cause).flatMap((each) => givenUp.get(each) ?? [])[0];
  const after = retry && attempts < retry.attempts ? retry.adviceOf(cause).after : 0;
  const last = {
    ...failure,
    attempts: attempts > 1 ? attempts : (inner?.attempts ?? attempts),
    refusedWait: isTooLong(after, retry) ? after : inner?.refusedWait,
  };
  if (typeof cause === "object" && cause !== null) givenUp.set(cause, { ...last, state: undefined });
  return last;
}
