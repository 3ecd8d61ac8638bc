// How the cost of a folder grows with its files: read as one table, and read a file an iteration.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Workflow } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import { type Contender, race } from "../harness/race.ts";
import type { Benchmark, Row } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";

const ROWS = 20;

const ways: Record<string, (folder: string) => Workflow["operators"]> = {
  "A folder read as one table": (path) => ({ rows: { type: "read", path } }),
  "A loop over a folder's files": (pattern) => ({
    files: { type: "files", pattern },
    start: { type: "loopStart", input: "files", each: { row: "file" } },
    file: { type: "read", input: "start", path: "{file.path}" },
    rows: { type: "loopEnd", input: "file" },
  }),
};

export const measure: Benchmark = async ({ quick }) => {
  const directory = mkdtempSync(join(tmpdir(), "dalsegno-bench-"));
  process.once("exit", () => rmSync(directory, { recursive: true, force: true }));
  const counts = quick ? [20, 200] : [300, 3000];
  for (const count of counts) {
    mkdirSync(join(directory, `${count}`));
    for (let file = 0; file < count; file++)
      writeFileSync(join(directory, `${count}/${file}.csv`), `n,city\n${`${file},Oslo\n`.repeat(ROWS)}`);
  }
  const rows: Row[] = [];
  for (const [work, operatorsOf] of Object.entries(ways)) {
    const end = { type: "aggregate", input: "rows", columns: { sum: ["sum", "n"] } } as const;
    const [baseline, subject] = counts.map((count): Contender => ({
      name: `${formatNumber(count)} files`,
      expected: [{ sum: (ROWS * count * (count - 1)) / 2 }],
      run: timedWorkflow({ operators: { ...operatorsOf(`${count}`), end } }, { directory }),
    })) as [Contender, Contender];
    rows.push({
      work,
      ...(await race({ subject, baseline }, { rounds: quick ? 1 : 5, unit: "ms" })),
      target: { within: 12 },
    });
  }
  return rows;
};
