// A loop whose output is far larger than the memory it may use, written and then read back.
import { strictEqual } from "node:assert";
import { makeTable } from "apache-arrow";
import { run } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import type { Benchmark } from "../harness/row.ts";
import { icebergStore, withFolders } from "./on-disk.ts";

/** With four columns of floats, an iteration gives a megabyte. */
const ROWS = 31_250;
const COLUMNS = ["a", "b", "c", "d"];

/** Values that do not compress away. */
const valueAt = (row: number, column: number): number => Math.sqrt(row * 4 + column);

function rowsOf({ i }: { i: number }): unknown {
  const column = (at: number): Float64Array =>
    new Float64Array(ROWS).map((_, row) => valueAt(i * ROWS + row, at));
  return makeTable(Object.fromEntries(COLUMNS.map((name, at) => [name, column(at)])));
}

export const measure: Benchmark = ({ quick }) =>
  withFolders(async (newFolder) => {
    const megabytes = quick ? 300 : 2000;
    const operators = {
      one: { type: "range", count: 1 },
      start: { type: "loopStart", input: "one", each: { times: megabytes } },
      rows: { type: "script", input: "start", code: rowsOf },
      end: { type: "loopEnd", input: "rows" },
    };
    const result = await run({ operators }, { store: icebergStore(newFolder()) });
    let read = 0;
    for await (const { data } of result.batches("end")) {
      const holds = (column: { values: unknown }, at: number): boolean =>
        (column.values as Float64Array).every((value, row) => value === valueAt(read + row, at));
      strictEqual(data.children.every(holds), true, `the rows from ${read} on are wrong`);
      read += data.length;
    }
    strictEqual(read, megabytes * ROWS);
    return [
      {
        work: `A loop that accumulates ${formatNumber(megabytes)} MB, resident memory`,
        subject: {
          name: "at its peak",
          unit: "MB",
          samples: [(process.resourceUsage().maxRSS * 1024) / 1e6],
        },
        baseline: { name: "allowed", unit: "MB", samples: [500] },
        target: { within: 1 },
      },
    ];
  });
