import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run, type Workflow } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { readPath, rejects } from "./files.ts";

const manual = readFileSync(new URL("../../docs/files.md", import.meta.url), "utf8");
const example = JSON.parse(/```json\n([^`]*)```/.exec(manual)![1]!) as Workflow;

test("the manual's example writes a file for each group", async () => {
  const directory = temporaryFolder({ "sales.csv": "city,units\nOslo,1\nLima,n/a\nOslo,3\n" });
  const { outputs } = await run(example, { directory });
  assert.is(outputs.end?.numRows, 3);
  assert.equal(readdirSync(join(directory, "reports")), ["Lima.parquet", "Oslo.parquet"]);
  assert.equal((await readPath(directory, "reports/Lima.parquet")).rows, [{ city: "Lima", units: null }]);
  assert.equal(
    (await readPath(directory, "reports/Oslo.parquet")).rows.map(({ units }) => units),
    [1, 3],
  );
});

test("a group's key cannot lead out of the folder, nor onto another group's file", async () => {
  const attempt = (cities: string) =>
    run(example, { directory: temporaryFolder({ "sales.csv": `city,units\n${cities}` }) });
  await rejects(attempt("../x,1\n"), /report[^]*cannot leave the directory/);
  await rejects(attempt("null,1\n,2\n"), /report[^]*Both key = "null" and key = null/);
});

test("a read with an input is in that input's loop, and reads a file in each iteration", async () => {
  const directory = temporaryFolder({ "page0.csv": "a\n1\n", "page1.csv": "a\n2.5\n" });
  const operators = {
    pages: { type: "range", count: 2 },
    start: { type: "loopStart", input: "pages", each: { rows: 1 } },
    page: { type: "read", input: "start", path: "page{i}.csv" },
    end: { type: "loopEnd", input: "page" },
  };
  const { outputs } = await run({ operators }, { directory });
  assert.equal(outputs.end?.toArray(), [{ a: 1 }, { a: 2.5 }]);
});

test("a run that fails after rows were written leaves the old file and nothing else", async () => {
  const directory = temporaryFolder({ "in.csv": `n\n${"1\n".repeat(70_000)}2\n`, "out.csv": "old" });
  const workflow = {
    language: "javascript",
    operators: {
      rows: { type: "read", path: "in.csv" },
      check: { type: "filter", input: "rows", where: "row.n === 1 || row.no.such" },
      save: { type: "write", input: "check", path: "out.csv" },
    },
  } as const;
  await rejects(run(workflow, { directory, mode: "pipelined" }), /check/);
  assert.equal(readdirSync(directory), ["in.csv", "out.csv"]);
  assert.is(readFileSync(join(directory, "out.csv"), "utf8"), "old");
});

test.run();
