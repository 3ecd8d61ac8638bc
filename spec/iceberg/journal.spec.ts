import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { run, step, type Workflow } from "../../lib/index.ts";
import { openJournal } from "../../lib/journal/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { memoryFiles, storeOn } from "./memory-files.ts";
import { assertTidy, numbers, plain, rejection } from "./workflows.ts";

const test = suite("a store with a journal");

/** Its first run fails in iteration 2. A run gives the rows that it visited, those it paid for, and its result. */
async function failedJob(source: object, first = {}) {
  const directory = temporaryFolder({ "in.csv": "n\n0\n1\n2\n" });
  const [files, journal] = [memoryFiles(), openJournal(":memory:")];
  let [visited, paid, fails] = [[], [], true];
  const pay = step("pay", (n: number) => (paid.push(n), n));
  const price = ({ row }, { call }) => {
    if (fails && row.n === 2) throw new Error("stopped");
    visited.push(row.n);
    return call(pay, row.n);
  };
  async function runWith({ rows = source, end = {}, ...options } = {}) {
    [visited, paid] = [[], []];
    const operators = {
      rows,
      start: { type: "loopStart", input: "rows", each: { rows: 1 } },
      body: { type: "map", input: "start", columns: { n: price } },
      end: { type: "loopEnd", input: "body", ...end },
    };
    const given = { directory, store: storeOn(files), journal, job: "job", ...options };
    const result = await run({ operators } as Workflow, given);
    await assertTidy(files);
    return [
      visited.join(""),
      paid.join(""),
      plain(result)
        .outputs.end.map(({ n }) => n)
        .join(""),
    ];
  }
  assert.match((await rejection(runWith(first))).message, "stopped");
  fails = false;
  return { runWith, directory, journal };
}

const range = { type: "range", count: 3 };

test("the checkpoint shortens an unchanged run, and a finished one begins again", async () => {
  const { runWith } = await failedJob(range);
  assert.equal(await runWith(), ["2", "2", "012"]);
  assert.equal(await runWith(), ["012", "", "012"]);
});

test("any change begins again, and pays only for what is new", async () => {
  const changes = [{ end: { maxIterations: 9 } }, { version: "2" }];
  for (const change of changes)
    assert.equal(await (await failedJob(range)).runWith(change), ["012", "2", "012"]);
  assert.equal(await (await failedJob(range)).runWith({ rows: { ...range, count: 4 } }), [
    "0123",
    "23",
    "0123",
  ]);

  const { runWith, directory } = await failedJob({ type: "read", path: "in.csv" });
  writeFileSync(join(directory, "in.csv"), "n\n7\n1\n2\n5\n");
  assert.equal(await runWith(), ["7125", "725", "7125"]);
});

test("the caller's rows are compared only if they can be read twice", async () => {
  const first = { inputs: { rows: numbers(3) } };
  const resumeWith = async (rows) =>
    (await failedJob({ type: "input" }, first)).runWith({ inputs: { rows } });
  assert.equal(await resumeWith(numbers(3)), ["2", "2", "012"]);
  assert.equal(await resumeWith(numbers(4).values()), ["0123", "23", "0123"]);
});

test("the checkpoint is not used once the job has run elsewhere", async () => {
  const { runWith } = await failedJob(range);
  await rejection(runWith({ store: undefined, end: { maxIterations: 1 } }));
  assert.equal(await runWith(), ["012", "2", "012"]);
});

test("work that no journal has is not replaced unasked", async () => {
  const { runWith } = await failedJob(range, { journal: undefined, job: undefined });
  assert.match((await rejection(runWith({ rows: { ...range, count: 4 } }))).message, "another workflow");
  assert.equal(await runWith(), ["2", "2", "012"]);
});

test.run();
