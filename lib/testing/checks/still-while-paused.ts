import { formatObservation } from "../format-trace.ts";
import type { Timeline } from "../timeline.ts";

/** From `paused` to `resumed`, no operator is called, no document is touched and no frame moves. */
export function* stillWhilePaused({ trace }: Timeline): Iterable<string> {
  let paused = false;
  for (const seen of trace) {
    if (seen.type === "event" && (seen.event.type === "paused" || seen.event.type === "resumed")) {
      paused = seen.event.type === "paused";
    }
    // A run that is cancelled while paused has to tidy up.
    if (seen.type === "sent" && seen.message.type === "cancel") return;
    const isWork =
      seen.type === "operatorCalled" || "uri" in seen || ("route" in seen && seen.route.kind === "data");
    if (paused && isWork) yield `while paused, ${formatObservation(seen)}`;
  }
}
