// Follows each document's contents through a set's runs: whose rows or states it holds when it is read.
import type { StoreCall } from "../run/intercept.ts";
import type { ActorSet, WorkerRun } from "./timeline.ts";

export interface Use {
  readonly actor: string;
  /** Absent for what is still there when the actors have completed, which is the run's result. */
  readonly reader: WorkerRun | undefined;
  readonly uri: string;
  readonly writers: readonly WorkerRun[] | "released";
}

/** Each read, and each use of a document that has been released. */
export function* usesOf({ runs, completed }: ActorSet): Iterable<Use> {
  const contents = new Map<string, Set<WorkerRun> | "released">();
  /** An answer can come in a later run than its call. */
  const askers = new Map<StoreCall, WorkerRun | undefined>();
  for (const { observations, workers } of runs) {
    for (const seen of observations) {
      if (seen.type === "storeCalled") askers.set(seen.asked, workers.get(seen.actor));
      if (seen.type !== "storeAnswered") continue;
      const { actor, call, uri } = seen;
      const worker = askers.get(seen.asked);
      if (call === "release") contents.set(uri, "released");
      else if (call === "create" || call === "writeState") contents.set(uri, new Set());
      const held = contents.get(uri);
      if (!worker || !held || call === "create") continue;
      const twin = twinOf(worker, uri);
      if (held === "released") yield { actor, reader: worker, uri, writers: held };
      else if (call === "append" || call === "writeState") {
        const isCopy =
          twin !== undefined && (worker.plan.role.kind === "loopEnd" || uri !== worker.plan.output?.result);
        const copied = isCopy ? contents.get(twin) : undefined;
        for (const writer of copied instanceof Set ? copied : [worker]) held.add(writer);
      }
      // A skipped operator is handed its dependees too, and does not look at them.
      else if (twin === undefined && (call !== "readWhole" || worker.calls.length > 0)) {
        yield { actor, reader: worker, uri, writers: [...held] };
      }
    }
  }
  if (!completed) return;
  for (const [uri, held] of contents)
    if (held !== "released") yield { actor: "the result", reader: undefined, uri, writers: [...held] };
}

/** A loop that skips copies the outputs inside it aside, and back. */
function twinOf({ plan }: WorkerRun, uri: string): string | undefined {
  const pair = plan.backups?.find((each) => each.uri === uri || each.backup === uri);
  return pair && (pair.uri === uri ? pair.backup : pair.uri);
}
