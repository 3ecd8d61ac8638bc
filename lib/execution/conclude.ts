// From how the actors have ended to the run's result, or to its error.
import { causesOf } from "../../actors/fatal.ts";
import type { Outcome } from "../../actors/start-actors.ts";
import type { RunFiles } from "../files/run-files.ts";
import type { ConcurrentLoops } from "../lanes/concurrent-loops.ts";
import type { Assembly } from "../run/assembly.ts";
import { BudgetSpent } from "../run/attempts/call-errand.ts";
import { byIterations, WaitingError } from "../run/questions/question.ts";
import type { Questions } from "../run/questions/questions.ts";
import { runErrorFrom } from "../run/run-error.ts";
import { makeResult, type RunResult } from "../run/run-result.ts";
import type { OpenStore } from "../run/storage/store.ts";
import type { RunLedger } from "../steps/run-ledger.ts";
import { partialRows } from "./partial-rows.ts";

interface Parts {
  readonly assembly: Assembly;
  readonly store: OpenStore;
  readonly files: RunFiles;
  readonly lanes: ConcurrentLoops;
  readonly questions: Questions;
  readonly ledger: RunLedger;
  readonly cancelled: AbortSignal;
  /** The caller's. */
  readonly signal: AbortSignal | undefined;
}

export async function conclude(
  outcome: Outcome,
  { assembly, store, files, lanes, questions, ledger, cancelled, signal }: Parts,
): Promise<RunResult> {
  await Promise.all([questions.end(), lanes.stop()]);
  if (outcome.status !== "completed") {
    await store.stop?.();
    if (outcome.status === "cancelled") cancelled.throwIfAborted();
    if (
      outcome.status === "failed" &&
      !causesOf(outcome.failure.cause).some((each) => each instanceof BudgetSpent)
    )
      throw runErrorFrom(outcome.failure);
    const open = lanes.stillOpen(questions.open.values()).toSorted(byIterations);
    const partial = await partialRows(assembly, store.documents, lanes.finishedAhead());
    throw new WaitingError(open, ledger.isSpent ? "budget" : "answers", partial, ledger.steps);
  }

  // A caller may cancel on an unhandled rejection, which Node reports only once this task is over.
  if (signal) await new Promise((resolve) => setTimeout(resolve));
  if (signal?.aborted) cancelled.throwIfAborted();
  const outputs = await store.finish();
  await files.finish();
  const { graph, tally, reporter } = assembly;
  for (const [loop, { length }] of tally.failures) {
    reporter.warn({
      operator: loop,
      message: `${length} of ${tally.iterations.get(loop)} iterations failed and ${length === 1 ? "was" : "were"} skipped`,
    });
  }
  return makeResult(graph, tally, outputs, [...reporter.warnings.values()], ledger.steps);
}
