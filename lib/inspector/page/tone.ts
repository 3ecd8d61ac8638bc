// How states look. A tone is a class that sets a colour.
import type { TracedActor } from "../trace/records.ts";
import type { Moment } from "../summary/moment.ts";
import { formatDuration, stateName } from "./wording.ts";

/** The most telling first. */
const tones = ["failed", "running", "preparing", "paused", "completed", "idle"] as const;
type Tone = (typeof tones)[number];

const toneOfState = new Map<string, Tone>([
  ["failed", "failed"],
  ["running", "running"],
  ["runningDependeePorts", "running"],
  ["provisioning", "preparing"],
  ["ready", "preparing"],
  ["readingLoopState", "preparing"],
  ["committing", "preparing"],
  ["awaitingWrite", "preparing"],
  ["awaitingJump", "preparing"],
  ["skipping", "preparing"],
  ["abandoning", "failed"],
  ...["paused", "pausing", "pausingRegion", "regionPaused", "parking", "parked"].map(
    (state) => [state, "paused"] as const,
  ),
  ...["waiting", "waitingToRetry", "retryIsDue"].map((state) => [state, "paused"] as const),
  ["completed", "completed"],
]);

export function toneOf(state: string | undefined): Tone {
  return toneOfState.get(state ?? "") ?? "idle";
}

export interface Look {
  readonly state: string;
  readonly label: string;
  readonly tone: Tone;
}

/** An actor's state, as all parts of the page give it. */
export function stateOf(id: string, { states, failed, busy, status }: Moment): string | undefined {
  const state = states[id];
  if (failed[id]) return "failed";
  // A pause does not interrupt a call, and a coordinator has no state for one.
  if (state === "paused" && busy[id]) return "running";
  return status === "paused" && state === "running" && !busy[id] ? "paused" : state;
}

const waitLabels = new Map([
  ["rate", "waits for its rate"],
  ["answer", "waits for answer"],
  ["reader", "waits for reader"],
  ["breakpoint", "at a breakpoint"],
]);

function lookOfOne(id: string, moment: Moment): Look | [] {
  const [state, wait] = [stateOf(id, moment), moment.waits[id]];
  if (state === undefined) return [];
  if (wait?.reason === "retry" && moment.states[id] !== "terminated") {
    return { state, label: `retry after ${formatDuration(wait.delay ?? 0)}`, tone: "paused" };
  }
  const label =
    state === "waiting" || (state === "paused" && wait?.reason === "breakpoint")
      ? waitLabels.get(wait?.reason ?? "")
      : undefined;
  const tone = state === "abandoned" && moment.threw[id] ? "failed" : toneOf(state);
  return { state, label: label ?? stateName(state), tone };
}

/** One look for the actors of an operator or a region: that of the one with the most to tell. */
export function lookOf(actors: readonly TracedActor[], moment: Moment): Look {
  const looks = actors.flatMap(({ id }) => lookOfOne(id, moment));
  const [look] = looks.toSorted((a, b) => tones.indexOf(a.tone) - tones.indexOf(b.tone));
  if (!look) return { state: "", label: "no actor yet", tone: "idle" };
  const alike = looks.filter(({ label }) => label === look.label).length;
  return alike === looks.length ? look : { ...look, label: `${alike}/${looks.length} ${look.label}` };
}
