// What a run tells its journal: how far it has come, and how it ended.
import type { RecordBatch } from "apache-arrow";
import type { Assembly } from "../run/assembly.ts";
import { WaitingError } from "../run/questions/question.ts";
import type { RunResult } from "../run/run-result.ts";
import { saveVariables } from "../snippets/javascript/saved-variables.ts";
import type { Ending, Progress } from "../steps/journal.ts";
import type { RunLedger } from "../steps/run-ledger.ts";
import { tableOf } from "../tables/table-of.ts";
import { weightOf } from "../tables/weight-of.ts";
import { lookUp } from "../workflow/graph.ts";

/** Progress is written twice a second. */
const MOST_CHARACTERS = 1000;

/** Over the outermost loops. One that has not begun adds nothing. */
export function progressOf({ graph, loops, tally }: Assembly, { steps }: RunLedger): Progress {
  const outermost = [...loops].flatMap(([id, { progress }]) =>
    lookUp(graph.nests, id).length === 1 ? progress : [],
  );
  const begun = outermost.filter(({ done, total }) => done > 0 || total !== undefined);
  const sum = (name: "done" | "total" | "skipped"): number =>
    begun.reduce((all, each) => all + (each[name] ?? NaN), 0);
  const total = begun.length > 0 ? sum("total") : NaN;
  const lastSkip = tally.lastFailure?.message.slice(0, MOST_CHARACTERS);
  return {
    done: sum("done"),
    total: Number.isNaN(total) ? undefined : total,
    skipped: sum("skipped"),
    ...(lastSkip !== undefined && { lastSkip }),
    steps,
  };
}

export function completion(result: RunResult, [output]: readonly string[]): Ending {
  async function rows(limit: number): Promise<string | undefined> {
    const batches: RecordBatch[] = [];
    let weight = 0;
    for await (const batch of output === undefined ? [] : result.batches(output)) {
      if ((weight += weightOf(batch)) > limit) return undefined;
      batches.push(batch);
    }
    const saved = saveVariables({ rows: tableOf(batches) });
    return saved.length > limit ? undefined : saved;
  }
  return { status: "completed", rows };
}

export function endingOf(error: Error): Ending {
  return error instanceof WaitingError
    ? { status: "waiting", reason: error.reason, open: error.questions.map(({ token }) => token) }
    : { status: "failed", error: error.message, isRefusal: error.name === "WorkflowError" };
}

export async function endJob(ledger: RunLedger, ending: Ending): Promise<void> {
  await ledger.close();
  const { job } = ledger;
  ledger.job = undefined;
  await job?.end(ending);
}
