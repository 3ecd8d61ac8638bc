import type { Timeline } from "../timeline.ts";
import { isEnding } from "../observation.ts";

/** The run ends, in one way, and not as completed after a cancel, or a failure that was neither retried nor skipped. */
export function* ends({ trace, sets }: Timeline): Iterable<string> {
  const endings: string[] = [];
  let failure: string | undefined;
  /** An operator has failed, and no attempt has been abandoned since. */
  let unanswered = false;
  let controllerIsActive = false;
  for (const seen of trace) {
    if (seen.type === "changed" && seen.actor === "controller") controllerIsActive = seen.active;
    if (seen.type === "delivered" && seen.actor === "controller" && controllerIsActive) {
      if (seen.message.type === "cancel") failure ??= "a cancel that reached its controller";
    }
    if (seen.type === "gaveUp") yield `the run did not end: ${seen.reason}`;
    if (seen.type === "injected" && seen.fault === "storeError") failure ??= "the injected storeError";
    if (seen.type === "injected" && seen.fault === "operatorError") unanswered = true;
    if (seen.type === "sent" && seen.message.type === "abandon") unanswered = false;
    if (seen.type !== "event") continue;
    const { event } = seen;
    if (event.type === "failed" && event.error.message.includes("the run stalled")) yield event.error.message;
    if (isEnding(seen)) endings.push(event.type);
  }
  if (endings.length !== 1) yield `the run ended ${endings.length} times`;
  if (endings[0] !== "completed") return;
  if (unanswered) failure ??= "the injected operatorError";
  if (failure) yield `the run completed in spite of ${failure}`;
  if (!sets[0]?.completed) yield "the run completed, but its controller did not";
}
