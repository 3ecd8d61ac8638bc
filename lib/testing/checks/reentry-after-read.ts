import type { StampedState } from "../../../actors/messages.ts";
import type { ActorSet, Timeline, RegionRun } from "../timeline.ts";
import type { ActorObservation } from "../observation.ts";

/** A Loop Start is re-entered after its own jump, write and read, in that order, and with what was written. */
export function* reentryAfterRead({ sets }: Timeline): Iterable<string> {
  for (const set of sets) {
    /** By loop. Out of order, other regions may run between a jump and its re-entry. */
    const latest = new Map<string | undefined, RegionRun>();
    for (const run of set.runs) {
      const { reentry, plan } = run;
      const before = latest.get(plan.loops.at(-1));
      latest.set(plan.loops.at(-1), run);
      // A run that was resumed, or a Loop Start that has parked, already has its state.
      const fault = reentry && before && !before.parked && findFault(set, before, reentry);
      if (fault) yield `${JSON.stringify(reentry.loop_start_id)} was re-entered, but ${fault}`;
    }
  }
}

function findFault(
  { prefix, schedule }: ActorSet,
  before: RegionRun,
  reentry: StampedState,
): string | undefined {
  const { observations } = before;
  const loop = reentry.loop_start_id;
  const address = schedule.loopStartStateUris.get(loop);
  const find = (type: ActorObservation["type"], call: string): number =>
    observations.findLastIndex(
      (seen) => seen.type === type && "uri" in seen && seen.call === call && seen.uri === address,
    );
  const holdsReentry = (seen: ActorObservation | undefined): boolean => {
    const [state, ...more] = seen && "states" in seen ? (seen.states ?? []) : [];
    const isIts = state?.loop_start_id === loop && state.loop_counter === 0;
    return isIts && more.length === 0 && state.content.iteration === reentry.content.iteration;
  };

  const jump = observations.findIndex(
    (seen) =>
      seen.type === "sent" && seen.message.type === "jumpToOperatorRegion" && seen.message.loopStart === loop,
  );
  const written = find("storeAnswered", "writeState");
  const read = find("storeAnswered", "readState");
  if (jump < 0) return "no jump was asked for";
  if (written < 0) return "its next state was not yet written";
  if (find("storeCalled", "writeState") < jump) return "its next state was written before the jump was sent";
  if (observations[read]?.actor !== `${prefix}controller`)
    return "the controller had not read its next state";
  if (find("storeCalled", "readState") < written)
    return "its next state was read before the write was complete";
  if (!holdsReentry(observations[written]) || !holdsReentry(observations[read])) {
    return "not with the state that was written and read";
  }
  return before.completed ? undefined : "its Loop End's region had not completed";
}
