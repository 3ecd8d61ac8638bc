import * as v from "valibot";
import { take } from "../../tables/take.ts";
import { defineOperator } from "../define-operator.ts";
import { JavaRandom } from "./java-random.ts";
import { drawnBytes } from "./random.ts";

export const sample = defineOperator({
  type: "sample",
  description: "Picks rows at random, as Java's generator does.",
  ports: { input: "one", tables: "dependees" },
  properties: {
    percent: v.pipe(v.number(), v.description("Each row's chance of being picked, from 0 to 100.")),
    seed: v.optional(
      v.pipe(v.number(), v.safeInteger(), v.description("Without it, tables.seed names a random operator.")),
    ),
    draw: v.optional(
      v.pipe(v.picklist(["integer", "double"]), v.description("The kind of number drawn for each row.")),
      "integer",
    ),
    rest: v.optional(v.pipe(v.boolean(), v.description("Gives the rows that are not picked.")), false),
  },
  open({ percent, seed, draw, rest }, { tables }) {
    const start = seed ?? drawnBytes(tables, "seed")?.reduce((all, byte) => (all << 8n) | BigInt(byte), 0n);
    if (start === undefined) throw new Error('It needs "seed", or a random operator as "tables.seed"');
    const random = new JavaRandom(BigInt(start));
    const picks =
      draw === "integer" ? () => random.nextPercent() < percent : () => percent / 100 >= random.nextDouble();
    return {
      batch(batch) {
        const rows: number[] = [];
        for (let row = 0; row < batch.numRows; row++) if (picks() !== rest) rows.push(row);
        return take(batch, rows);
      },
    };
  },
});
