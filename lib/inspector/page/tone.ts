// How states look. A tone is a class that sets a colour.
import type { TracedActor } from "../trace/records.ts";
import type { Moment } from "../history/moment.ts";
import { stateName } from "./wording.ts";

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
  ["paused", "paused"],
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

/** One look for the actors of an operator or a region: that of the one with the most to tell. */
export function lookOf(actors: readonly TracedActor[], { states, failed }: Moment): Look {
  const looks = actors.flatMap(({ id }) => {
    const state = states[id];
    if (state === undefined) return [];
    const label = failed[id] ? "failed" : stateName(state);
    return { state, label, tone: failed[id] ? "failed" : toneOf(state) } as const;
  });
  const [look] = looks.toSorted((a, b) => tones.indexOf(a.tone) - tones.indexOf(b.tone));
  if (!look) return { state: "", label: "no actor yet", tone: "idle" };
  const alike = looks.filter(({ label }) => label === look.label).length;
  return alike === looks.length ? look : { ...look, label: `${alike}/${looks.length} ${look.label}` };
}
