// Sums up each file of flights that a pattern matches, in a report of its own. A broken file would be skipped.
import { files } from "dalsegno";

export const { rows, loops } = await files("node_modules/vega-datasets/data/flights-?k.json")
  .loop({
    id: "each",
    each: { row: "file" },
    body: (file) =>
      file
        .read("{file.path}", { fileColumn: "file" })
        .sql(
          `select file, origin, count(*) as flights, median(delay) as delay
           from input group by all order by flights desc, origin limit 3`,
        )
        .write("out/{file.name}.csv"), // out/flights-2k.json.csv, out/flights-5k.json.csv
    onError: "skip",
  })
  .run();

console.table(rows);
console.log(`Skipped ${loops.each.failures?.length} files`);
