// How states look. A tone is a class that sets a colour.
import type { TracedActor } from "../trace/records.ts";
import type { View } from "../protocol.ts";
import type { Roster } from "./roster.ts";
import { stateName } from "./wording.ts";

type Moment = View["moment"];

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
  ["findingRegion", "preparing"],
  ["skipped", "failed"],
  ["abandoning", "failed"],
  ...[
    "paused",
    "pausing",
    "pausingRegion",
    "regionPaused",
    "parking",
    "parked",
    "cancelling",
    "interrupted",
  ].map((state) => [state, "paused"] as const),
  ...["waiting", "waitingToRetry", "retryIsDue", "retrying", "rate", "quota", "answer", "breakpoint"].map(
    (state) => [state, "paused"] as const,
  ),
  ["completed", "completed"],
  ["done", "completed"],
  ["reused", "preparing"],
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
  ["breakpoint", "at a breakpoint"],
  ["retrying", "waits to retry"],
  ["answer", "waits for answer"],
  ["quota", "waits for a quota"],
  ["rate", "waits for its rate"],
]);

function lookOfOne(id: string, moment: Moment): Look | [] {
  const state = stateOf(id, moment);
  return state === undefined ? [] : { state, label: stateName(state), tone: toneOf(state) };
}

/** What an operator waits for says more than its workers' states, and is known of other threads too. */
export function lookOfOperator(roster: Roster, operator: string, moment: Moment): Look {
  const look = lookOf(roster.workersOf(operator), moment);
  for (const [state, label] of waitLabels) {
    const count = moment.tasks[`${state} ${operator}`];
    if (count) return { ...look, label: count > 1 ? `${count} × ${label}` : label, tone: "paused" };
  }
  return look;
}

/** One look for the actors of an operator or a region: that of the one with the most to tell. */
export function lookOf(actors: readonly TracedActor[], moment: Moment): Look {
  const looks = actors.flatMap(({ id }) => lookOfOne(id, moment));
  const [look] = looks.toSorted((a, b) => tones.indexOf(a.tone) - tones.indexOf(b.tone));
  if (!look) return { state: "", label: "no actor yet", tone: "idle" };
  const alike = looks.filter(({ label }) => label === look.label).length;
  return alike === looks.length ? look : { ...look, label: `${alike}/${looks.length} ${look.label}` };
}
