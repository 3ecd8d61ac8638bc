import { CancellationScope, condition, workflowInfo } from "@temporalio/workflow";
import type { Range, Spread, Submission } from "../protocol.ts";
import { awaitAnswer, runRange } from "./activities.ts";
import { RangeQueue } from "./range-queue.ts";

/** Temporal ends a workflow at 51,200 events. The ranges in flight, 1,024 at most, add six each to this. */
const MOST_EVENTS = 10_000;
/** After a failure, earlier iterations get this long to fail too, so that the error is the one a user expects. */
const EARLIER_MS = 3000;
/** Each is looked at now and then, which takes a slot. Any more wait for the next advance. */
const MOST_ASKING = 200;

export function historyIsLong(): boolean {
  const { continueAsNewSuggested, historyLength } = workflowInfo();
  return continueAsNewSuggested || historyLength > MOST_EVENTS;
}

/** Runs ranges, `concurrency` at a time, until none is missing or the history is long. Gives what is left. */
export async function fanOut(submission: Submission, spread: Spread): Promise<Spread | null> {
  const { entry } = spread;
  const queue = new RangeQueue(spread);
  const scope = new CancellationScope();
  const answers = new CancellationScope();
  const asking = new Set<number>();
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
      const done = await scope.run(() =>
        runRange({ submission, entry, skipsLeft: queue.skipsLeft, ...range }),
      );
      queue.settle(range, done);
      if (done.isAsking) refillWhenAnswered(done.end - 1);
    } catch (error) {
      failures.push({ first: range.first, error });
    }
    running.delete(range);
    mayStart &&= failures.length === 0 && !historyIsLong();
    fill();
  }

  function refillWhenAnswered(iteration: number): void {
    if (asking.size === MOST_ASKING) return;
    asking.add(iteration);
    const again = (): void => {
      asking.delete(iteration);
      queue.takeBack([{ first: iteration, end: iteration + 1 }]);
      fill();
    };
    // It fails only by being cancelled.
    answers.run(() => awaitAnswer({ submission, entry, iteration })).then(again, () => {});
  }

  fill();
  spread.asking?.forEach(refillWhenAnswered);
  // A cancelled workflow waits here too, until its workers have stopped.
  return CancellationScope.nonCancellable(async () => {
    await condition(() => running.size === 0 || failures.length > 0);
    answers.cancel();
    const { rest } = queue;
    if (failures.length === 0) return rest && { ...rest, asking: [...asking] };
    const earliest = () => failures.reduce((a, b) => (b.first < a.first ? b : a));
    await condition(() => [...running].every(({ first }) => first > earliest().first), EARLIER_MS);
    const { error } = earliest();
    scope.cancel();
    await condition(() => running.size === 0);
    throw error;
  });
}
