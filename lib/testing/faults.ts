import { seededRandom } from "./random.ts";

const kinds = [
  "operatorError",
  "storeError",
  "timeout",
  "pause",
  "step",
  "resume",
  "cancel",
  "crash",
] as const;

export type Fault = (typeof kinds)[number];

/** For each fault, its chance at every turn, or the numbers of the turns at which it comes. */
export type Faults = { readonly [fault in Fault]?: number | readonly number[] | undefined };

/** Without a bound, pauses and resumes could come faster than they are delivered. */
const MOST_BY_CHANCE = 100;

/** The cause of a failure that a simulation brought about. */
export class InjectedError extends Error {
  override readonly name = "InjectedError";
}

/** Gives the faults of each turn. It has random numbers of its own, so a schedule stays the same up to the first. */
export function seededFaults(seed: number, faults: Faults): (turn: number) => Fault[] {
  for (const [name, when] of Object.entries(faults)) {
    if (!kinds.includes(name as Fault)) {
      throw new TypeError(`there is no fault ${JSON.stringify(name)}; there are ${kinds.join(", ")}`);
    }
    const valid = Array.isArray(when) ? when.every(Number.isInteger) : when === undefined || isChance(when);
    if (!valid) throw new TypeError(`the fault "${name}" must be a chance from 0 to 1, or a list of turns`);
  }
  const random = seededRandom(seed, 1);
  const asked = kinds.filter((kind) => faults[kind] !== undefined);
  let byChance = 0;
  return (turn) =>
    asked.filter((kind) => {
      const when = faults[kind];
      if (typeof when !== "number") return when?.includes(turn);
      return random() < when && byChance++ < MOST_BY_CHANCE;
    });
}

function isChance(value: unknown): boolean {
  return typeof value === "number" && value >= 0 && value <= 1;
}
