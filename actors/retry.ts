// Whether a failed attempt gets another, and when.
import { causesOf } from "./fatal.ts";
import type { Failure } from "./messages.ts";

/** Times are in milliseconds. */
export interface Retry {
  /** The first included. */
  readonly attempts: number;
  readonly delay: number;
  readonly factor: number;
  readonly maxDelay: number;
  /** Told as the wait for the next attempt begins. */
  onWait?(failure: Failure, delay: number): void;
}

export function mayRetry(retry: Retry | undefined, { cause, attempts = 1 }: Failure): boolean {
  if (!retry || attempts >= retry.attempts) return false;
  return !causesOf(cause).some((each) => each["retryable"] === false);
}

export function retryDelay(retry: Retry, { cause, attempts = 1 }: Failure, random: number): number {
  const asked = causesOf(cause)
    .map((each) => each["retryAfter"])
    .find((after): after is number => Number.isFinite(after));
  if (asked !== undefined) return Math.max(0, asked);
  // No delay stays none, even once the factor has grown to infinity.
  const grown = retry.delay && retry.delay * retry.factor ** (attempts - 1);
  return Math.min(grown, retry.maxDelay) * (1 + random / 4);
}
