// Times contenders in turns, so that a change in the machine's load falls on all of them.
import { deepStrictEqual } from "node:assert";
import type { Figure } from "./row.ts";

export interface Contender {
  readonly name: string;
  /** Does the work, which is timed. Gives a function that reads the result as plain values, which is not. */
  run(): (() => unknown) | Promise<() => unknown>;
  /** From a direct computation. Every run is held to it. */
  readonly expected: unknown;
  /** How many iterations one run is, where the figure is for one. */
  readonly per?: number;
}

export interface Rules {
  readonly rounds: number;
  readonly unit: "µs" | "ms";
  /** Rounds that are not counted. */
  readonly warmUps?: number;
}

/** A contender, wherever it runs. */
export interface Entrant extends Pick<Contender, "name" | "per"> {
  /** The milliseconds of one run. */
  time(): Promise<number>;
}

/** In this process: for dalsegno against itself, or against a peer that is another program anyway. */
export function race<Key extends string>(
  contenders: Readonly<Record<Key, Contender>>,
  rules: Rules,
): Promise<Record<Key, Figure>> {
  const entrants = Object.entries<Contender>(contenders).map(([key, contender]) => [
    key,
    { ...contender, time: () => time(contender) },
  ]);
  return takeTurns(Object.fromEntries(entrants) as Record<Key, Entrant>, rules);
}

export async function takeTurns<Key extends string>(
  entrants: Readonly<Record<Key, Entrant>>,
  { rounds, unit, warmUps = 1 }: Rules,
): Promise<Record<Key, Figure>> {
  const lanes = Object.entries<Entrant>(entrants).map(([key, entrant]) => ({
    key,
    entrant,
    samples: [] as number[],
  }));
  for (let round = -warmUps; round < rounds; round++) {
    // Nobody always goes first, or always follows the same one.
    for (const { entrant, samples } of round % 2 === 0 ? lanes : lanes.toReversed()) {
      const milliseconds = await entrant.time();
      if (round >= 0) samples.push((milliseconds * (unit === "µs" ? 1000 : 1)) / (entrant.per ?? 1));
    }
  }
  const figures = lanes.map(({ key, entrant, samples }) => [key, { name: entrant.name, unit, samples }]);
  return Object.fromEntries(figures) as Record<Key, Figure>;
}

export async function time(contender: Contender): Promise<number> {
  // No collection is forced first: that discards optimised code, and the run would pay to compile it again.
  const started = performance.now();
  const read = await contender.run();
  const milliseconds = performance.now() - started;
  deepStrictEqual(await read(), contender.expected, `${contender.name} gave a wrong result`);
  return milliseconds;
}
