// A function that keeps a core busy, in a module for threads to import.
import { range } from "../dalsegno.ts";

export const ITERATIONS = 16;

/** Steps a Lehmer generator, whose products are exact in a float, from the iteration's number. */
export function lehmer(i: number, steps: number): { x: number } {
  let x = i + 1;
  for (let step = 0; step < steps; step++) x = (x * 16807) % 2147483647;
  return { x };
}

export default range(ITERATIONS)
  .parameters({ steps: { type: "integer" } })
  .map({ steps: ({ steps }) => steps })
  .each((row) => lehmer(row.n, row.steps), { concurrency: 4 });
