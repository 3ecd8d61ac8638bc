import { Subject } from "../../../actors/subject.ts";
import type { Services } from "../services.ts";
import { Tally } from "../tally.ts";

/** For lanes whose run is in another thread or process: nothing watches or pauses them there. */
export function laneServices(
  given: Pick<Services, "hosts" | "directory" | "signal" | "warn" | "noteInput" | "noteOutput">,
): Services {
  return { ...given, tally: new Tally(), events: new Subject(), atEnd() {}, atPause() {} };
}
