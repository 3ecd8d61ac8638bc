import { CancellationScope, condition, workflowInfo } from "@temporalio/workflow";
import type { Range, Spread, Submission } from "../protocol.ts";
import { runRange } from "./activities.ts";
import { RangeQueue } from "./range-queue.ts";

/** Temporal ends a workflow at 51,200 events. The ranges in flight, 1,024 at most, add six each to this. */
const MOST_EVENTS = 10_000;
/** After a failure, earlier iterations get this long to fail too, so that the error is the one a user expects. */
const EARLIER_MS = 3000;

export function historyIsLong(): boolean {
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  return continueAsNewSuggested || historyLength > MOST_EVENTS;
}

/** Runs ranges, `concurrency` at a time, until none is missing or the history is long. Gives what is left. */
export async function fanOut(submission: Submission, spread: Spread): Promise<Spread | null> {
  const queue = new RangeQueue(spread);
  const scope = new CancellationScope();
  const running = new Set<Range>();
  const failures: { readonly first: number; readonly error: unknown }[] = [];
  let mayStart = true;

  function fill(): void {
    for (let range; running.size < spread.concurrency && mayStart && (range = queue.take());) {
      void runAndRefill(range);
    }
  }

  async function runAndRefill(range: Range): Promise<void> {
    running.add(range);
    try {
      queue.settle(
        range,
        await scope.run(() =>
          runRange({ submission, entry: spread.entry, skipsLeft: queue.skipsLeft, ...range }),
        ),
      );
    } catch (error) {
      failures.push({ first: range.first, error });
    }
    running.delete(range);
    mayStart &&= failures.length === 0 && !historyIsLong();
    fill();
  }

  fill();
  // A cancelled workflow waits here too, until its workers have stopped.
  return CancellationScope.nonCancellable(async () => {
    await condition(() => running.size === 0 || failures.length > 0);
    if (failures.length === 0) return queue.rest;
    const earliest = () => failures.reduce((a, b) => (b.first < a.first ? b : a));
    await condition(() => [...running].every(({ first }) => first > earliest().first), EARLIER_MS);
    const { error } = earliest();
    scope.cancel();
    await condition(() => running.size === 0);
    throw error;
  });
}
