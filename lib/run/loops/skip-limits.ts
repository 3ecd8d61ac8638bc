// When a loop that skips fails all the same.
import { fatal } from "../../../actors/fatal.ts";
import { FailureElsewhere, RunError } from "../run-error.ts";
import type { Iteration } from "./iteration.ts";

/** An outermost loop that has skipped this many and finished none has a fault in its body, not in its rows. */
const MOST_FIRST_FAILURES = 20;

export function hasOnlyFailed({ entry, iteration, skipped }: Iteration): boolean {
  return !entry.outer && entry.limits?.maxFailures === undefined && skipped === iteration;
}

export function requireSkipsLeft({ loop, entry, skipped }: Iteration, error: RunError): void {
  if (skipped >= (entry.limits?.maxFailures ?? Infinity))
    failRun(error, loop, `has skipped ${skipped}, which is its maxFailures`);
}

export function requireSomeSuccess(state: Iteration, error: RunError, isLast: boolean): void {
  const count = state.iteration + 1;
  if (hasOnlyFailed(state) && count >= (isLast ? 2 : MOST_FIRST_FAILURES))
    failRun(
      error,
      state.loop,
      `has failed in all its ${count} iterations; to skip them even so, give "maxFailures"`,
    );
}

function failRun(error: RunError, loop: string, why: string): never {
  const reason = `${error.reason}; ${JSON.stringify(loop)} ${why}`;
  throw fatal(new FailureElsewhere(new RunError(reason, error, { cause: error.cause })));
}
