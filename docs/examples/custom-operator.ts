// An operator of one's own, which finds Seattle's warmest week in each year.
import { defineOperator, read, tableOf } from "dalsegno";
import * as v from "valibot";

/** Adds the mean of a column over each row and those just before it, or null while there are too few. */
const movingMean = defineOperator({
  type: "movingMean",
  properties: { column: v.string(), rows: v.pipe(v.number(), v.integer(), v.minValue(1)) },
  open({ column, rows }) {
    // Kept from batch to batch. In a loop, each iteration starts with an empty one.
    const window: number[] = [];
    return {
      batch: (batch) =>
        tableOf([batch])
          .toArray()
          .map((row) => {
            const value: unknown = row[column];
            if (typeof value !== "number") throw new Error(`"${column}" must be a column of numbers`);
            if (window.push(value) > rows) window.shift();
            return { ...row, mean: window.length < rows ? null : window.reduce((a, b) => a + b) / rows };
          }),
    };
  },
});

export const { rows } = await read<{ date: Date }>("node_modules/vega-datasets/data/seattle-weather.csv")
  .map({ year: ({ row }) => row.date.getUTCFullYear() })
  .loop({
    each: { group: ["year"] },
    body: (days) =>
      days
        .pipe(movingMean, { column: "temp_max", rows: 7 })
        .sort({ column: "mean", descending: true })
        .limit(1)
        .select({ year: "year", lastDay: "date", mean: "mean" }),
  })
  .run();

console.table(rows);
