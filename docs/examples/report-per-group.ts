import { read } from "dalsegno";

type Day = { date: Date; weather: string; precipitation: number };

const { rows } = await read<Day>("node_modules/vega-datasets/data/seattle-weather.csv")
  .loop({
    each: { group: ["weather"] },
    body: (days) =>
      days
        .map({ year: ({ row }) => row.date.getUTCFullYear() })
        .aggregate({ by: ["weather", "year"], columns: { days: ["count"], rain: ["sum", "precipitation"] } })
        .write("out/{key.weather}.csv"), // out/rain.csv, out/sun.csv, ...
  })
  .run();

console.table(rows);
