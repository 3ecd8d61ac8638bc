import { usesOf } from "../document-uses.ts";
import { skipsOf, stampOf, type Timeline, type WorkerRun } from "../timeline.ts";

/** No row of a skipped iteration is kept, by its Loop End or as an output, and no change of its variables. */
export function* skipLeavesNothing({ sets }: Timeline): Iterable<string> {
  for (const set of sets) {
    const skipped = new Set<WorkerRun | undefined>();
    for (const { start, end } of skipsOf(set)) {
      const [call] = end.calls;
      const iteration = `iteration ${stampOf(start)?.content.iteration}, which was skipped`;
      // Those of an iteration whose Loop End has failed are left to the loop that skips that.
      if (end.completed) skipped.add(start);
      if (call?.call === "advance") yield `${end.actor} took the rows of ${iteration}`;
      else if (call && call.state !== stampOf(start)?.content)
        yield `${end.actor} took a change from ${iteration}`;
      const rows = end.region.observations.some(
        (seen) =>
          "batch" in seen && "uri" in seen && seen.uri === end.plan.output?.result && seen.batch?.numRows,
      );
      if (rows) yield `${end.actor} kept rows for ${iteration}`;
    }
    if (skipped.size === 0) continue;
    for (const { actor, reader, uri, writers } of usesOf(set)) {
      for (const writer of writers === "released" ? [] : writers) {
        for (const [loop, start] of writer.region.rounds) {
          const isInside = (run: WorkerRun | undefined): boolean => run?.region.rounds.get(loop) === start;
          const isItsEnd = (run: WorkerRun | undefined): boolean =>
            isInside(run) && run?.region.skipped?.skipsTo === loop;
          const leaves = isItsEnd(reader) ? writer !== start : !isInside(reader);
          if (skipped.has(start) && !isItsEnd(writer) && leaves)
            yield `${actor} got what ${writer.actor} wrote to ${JSON.stringify(uri)} in a skipped iteration`;
        }
      }
    }
  }
}
