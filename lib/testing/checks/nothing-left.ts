import { outputUris } from "../../workflow/plan/uris.ts";
import type { Timeline } from "../timeline.ts";

/** No actor, message, timer or document outlives the run, and `events$` completes. */
export function* nothingLeft({ trace, sets }: Timeline): Iterable<string> {
  const active = new Set<string>();
  const outputs = new Set<string>();
  const happened = new Set<string>();
  let onTheirWay = 0;
  for (const seen of trace) {
    happened.add(seen.type);
    if (seen.type === "planned") for (const id of seen.outputs) outputs.add(outputUris(id).result);
    else if (seen.type === "timerLeft") yield `${seen.actor} has left a timer`;
    else if (seen.type === "sent") onTheirWay += 1;
    else if (seen.type === "delivered") onTheirWay -= 1;
    else if (seen.type === "changed" && seen.active) active.add(seen.actor);
    else if (seen.type === "changed") active.delete(seen.actor);
  }
  for (const actor of active) yield `${actor} is still alive`;
  if (onTheirWay > 0) yield `${onTheirWay} messages are still on their way`;
  if (!happened.has("eventsCompleted")) yield "events$ has not completed";
  if (happened.has("planned") && !happened.has("storeClosed")) yield "the store was not closed";

  // A run that ends early leaves its documents to the store, which is closed.
  for (const { runs, prefix } of sets.filter(({ completed }) => completed)) {
    const documents = new Set<string>();
    for (const seen of runs.flatMap(({ observations }) => observations)) {
      if (seen.type !== "storeAnswered") continue;
      if (seen.call === "release") documents.delete(seen.uri);
      else if (seen.call === "create" || seen.call === "writeState") documents.add(seen.uri);
    }
    for (const uri of documents) {
      if (prefix !== "" || !outputs.has(uri))
        yield `the document ${JSON.stringify(prefix + uri)} was never released`;
    }
  }
}
