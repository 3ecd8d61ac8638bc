import { usesOf } from "../document-uses.ts";
import type { Timeline } from "../timeline.ts";

/** No row or state of an abandoned attempt is read or kept, and the next one begins as it did. */
export function* attemptLeavesNothing({ sets }: Timeline): Iterable<string> {
  for (const set of sets) {
    for (const { actor, reader, uri, writers } of usesOf(set)) {
      if (writers === "released" || reader?.region.abandoned) continue;
      const failed = writers.find(({ region }) => region.abandoned);
      if (failed)
        yield `${actor} got what ${failed.actor} wrote to ${JSON.stringify(uri)} in a failed attempt`;
    }
    for (const [at, { attempt, workers }] of set.runs.entries()) {
      for (const { actor, calls } of attempt > 1 ? workers.values() : []) {
        const [now, before] = [calls[0], set.runs[at - 1]?.workers.get(actor)?.calls[0]];
        if (now && now.call !== "open")
          yield `${actor} went on with a failed attempt, by calling ${now.call}`;
        else if (now && before && now.state?.iteration !== before.state?.iteration)
          yield `${actor} began attempt ${attempt} in another iteration than the one before`;
      }
    }
  }
}
