import * as v from "valibot";
import { blankOr, count, integer, orVariable } from "../fields.ts";
import { translation } from "../translation.ts";

export const split = translation(
  {
    k: blankOr(orVariable(count), 80),
    random: blankOr(v.boolean(), true),
    seed: blankOr(orVariable(integer), 1),
  },
  ({ k: percent, random, seed }, { input, add, inLoop }) => {
    const rows = input();
    const seeded = random
      ? { tables: { seed: add({ type: "random", ...(inLoop && { input: rows }) }) } }
      : { seed };
    const sample = { type: "sample", input: rows, percent, ...seeded };
    return { ports: { Picked: [sample], Rest: [{ ...sample, rest: true }] } };
  },
);

export const randomKSampling = translation(
  { "random k sample percentage": orVariable(count) },
  ({ "random k sample percentage": percent }, { input }) => [
    // Texera's seed is its number of workers.
    { type: "sample", input: input(), percent, seed: 1, draw: "double" },
  ],
);
