// The same table as a Parquet file that pandas wrote, beside pandas.
import { run } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import { race } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { startPandas } from "./pandas.ts";
import { digestOf, pandasDigest, sampleCsv } from "./sample.ts";

export const measure: Benchmark = async ({ quick }) => {
  const rows = quick ? 100_000 : 1_000_000;
  const { path: csv, digest: expected } = await sampleCsv(rows);
  const path = `${csv}.parquet`;
  const pandas = startPandas();
  await pandas.evaluate(
    `pandas.read_csv(${JSON.stringify(csv)}, parse_dates=["day"]).to_parquet(${JSON.stringify(path)})`,
  );
  const reading = await race(
    {
      subject: {
        name: "dalsegno",
        expected,
        async run() {
          const { outputs } = await run({ operators: { rows: { type: "read", path } } });
          return () => digestOf(outputs["rows"]!);
        },
      },
      baseline: {
        name: "pandas.read_parquet",
        expected,
        async run() {
          await pandas.evaluate(`(frame := pandas.read_parquet(${JSON.stringify(path)}))`);
          return () => pandas.evaluate(pandasDigest("frame"));
        },
      },
    },
    { rounds: quick ? 1 : 7, warmUps: quick ? 0 : 8, unit: "ms" },
  );
  pandas.close();
  return [
    { work: `Reading a Parquet file of ${formatNumber(rows)} rows`, ...reading, target: { within: 2 } },
  ];
};
