import { usesOf } from "../document-uses.ts";
import {
  abandonedFrames,
  type ActorSet,
  type Timeline,
  loopsAfter,
  stampOf,
  statesPassedOn,
  type WorkerRun,
} from "../timeline.ts";

/** No frame, state or row of one iteration reaches another, by a channel or through a document. */
export function* iterationsApart(timeline: Timeline): Iterable<string> {
  const { sets, regionRuns, workerRuns } = timeline;
  const abandoned = abandonedFrames(timeline);
  for (const { observations, workers } of regionRuns) {
    let onTheirWay = 0;
    for (const seen of observations) {
      if (seen.type !== "sent" && seen.type !== "delivered") continue;
      if (abandoned.has(seen.message)) continue;
      if (seen.route.kind === "data") {
        onTheirWay += seen.type === "sent" ? 1 : -1;
        if (!workers.has(seen.actor)) yield `${seen.actor} had a frame outside its region's run`;
      } else if (seen.message.type === "regionCompleted" && onTheirWay !== 0) {
        yield `${seen.route.from} completed with frames still on their way`;
      }
    }
  }
  for (const worker of workerRuns) {
    for (const { loop_start_id: loop, content } of statesPassedOn(worker).flat()) {
      const start = worker.region.rounds.get(loop);
      if (start && stampOf(start)?.content.iteration !== content.iteration) {
        yield `${worker.actor} passed on a state of ${JSON.stringify(loop)} from another iteration`;
      }
    }
  }
  for (const set of sets) yield* staleReads(set);
}

function* staleReads(set: ActorSet): Iterable<string> {
  for (const { actor, reader, uri, writers } of usesOf(set)) {
    if (writers === "released") yield `${actor} used ${JSON.stringify(uri)} after its release`;
    else if (reader) {
      for (const writer of writers.filter((each) => !accumulates(each))) {
        const loop = loopsAfter(writer).find(
          (each) => writer.region.rounds.get(each) !== reader.region.rounds.get(each),
        );
        if (loop === undefined) continue;
        yield `${actor} read what ${writer.actor} wrote in another iteration of ${JSON.stringify(loop)}`;
      }
    }
  }
}

/** Such an operator has asked to keep the rows of its earlier runs. */
function accumulates({ plan }: WorkerRun): boolean {
  return plan.reusesOutputStorageOnReExecution && plan.role.kind !== "loopEnd";
}
