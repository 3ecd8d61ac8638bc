import { lastCommit } from "../../iceberg/commits/last-commit.ts";
import type { Files } from "../../iceberg/files/files.ts";
import { handOver } from "../../iceberg/run/hand-over.ts";
import { SpillingDocuments } from "../../iceberg/run/spilling-documents.ts";
import { restoreVariables } from "../../snippets/javascript/saved-variables.ts";
import { WaitingError } from "../../run/questions/question.ts";
import { makeResult, type RunResult } from "../../run/run-result.ts";
import { Tally } from "../../run/tally.ts";
import type { Graph } from "../../workflow/graph.ts";
import { REPORT } from "../layout.ts";
import { requireRecord } from "../records.ts";
import type { Report } from "../report.ts";

/** Throws if the run waits. Unlike a resumed run, it looks at no input file, which only the workers may have. */
export async function readResult(
  files: Files,
  graph: Graph,
  outputBytes = 256 * 2 ** 20,
): Promise<RunResult> {
  const { commit, damage } = await lastCommit(files);
  const { variables, warnings, failures, steps, waiting } = await requireRecord<Report>(files, REPORT);
  if (waiting) {
    const { questions, reason, partial } = restoreVariables(waiting) as Pick<
      WaitingError,
      keyof WaitingError
    >;
    throw new WaitingError(questions, reason, partial, steps);
  }
  if (!commit?.progress?.finished || !variables)
    throw damage ?? new Error(`The store "${files.location}" was started over before its results were read`);

  const tally = new Tally();
  tally.add({
    runs: new Map(commit.progress.runs),
    iterations: new Map(commit.progress.iterations),
    failures: new Map(failures),
  });
  for (const [loop, saved] of variables)
    tally.enterLoop(loop, { read: () => restoreVariables(saved), release() {} });
  const documents = new SpillingDocuments(files, 0);
  for (const table of commit.tables) documents.adopt(table);
  return makeResult(graph, tally, await handOver(documents, graph.outputs, outputBytes), warnings, steps);
}
