import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { localFiles } from "../../lib/iceberg/files/local-files.ts";
import { icebergStore, type IcebergOptions, listTables, type Resumption } from "../../lib/iceberg/index.ts";
import { run, type RunOptions, start, type Workflow } from "../../lib/index.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { memoryFiles, storeOn } from "./memory-files.ts";
import { assertTidy, failAt, filesIn, numbers, plain, rejection, visiting } from "./workflows.ts";

const test = suite("resuming");

function newStore(files: Record<string, string> = {}) {
  const directory = temporaryFolder(files);
  const folder = join(directory, "store");
  const runOn = (workflow: Workflow, store: IcebergOptions = {}, options: RunOptions = {}) =>
    run(workflow, { directory, store: icebergStore(folder, { commitEvery: 0, ...store }), ...options });
  return { directory, folder, runOn };
}

async function assertRefused(running: Promise<unknown>, reason: string | RegExp) {
  const error = await rejection(running);
  assert.is(error.name, "WorkflowError", error.stack);
  assert.match(error.message, reason);
}

const counting = (column: string, more = {}): Workflow => ({
  language: "javascript",
  operators: {
    numbers: { type: "range", count: 4 },
    start: { type: "loopStart", input: "numbers" },
    body: { type: "map", input: "start", columns: { x: column } },
    end: { type: "loopEnd", input: "body", ...more },
  },
});
const buggy = counting("i < 2 ? 'old' : missing");

test("a second run does only what the first had not committed, and a third nothing", async () => {
  const { runOn } = newStore();
  const [visited, told]: [number[], Resumption[]] = [[], []];
  const options = { onResume: (resumption) => told.push(resumption) };
  await rejection(runOn(visiting(6, failAt(4)), options));
  const second = await runOn(
    visiting(6, (n) => visited.push(n)),
    options,
  );
  const third = await runOn(
    visiting(6, (n) => visited.push(n)),
    options,
  );
  assert.equal(visited, [4, 5]);
  assert.equal([plain(second), plain(third)], Array(2).fill(plain(await run(visiting(6, () => {})))));
  assert.equal(told, [
    { finished: false, iterations: [{ loop: "start", iteration: 4 }] },
    { finished: true, iterations: [] },
  ]);
});

test("between commits nothing is written, and a finished store is only read", async () => {
  let steps = 0;
  const files = memoryFiles(new Map(), (path) => path.startsWith("owners/") || steps++);
  const seen = new Set<number>();
  const workflow = visiting(50, () => seen.add(steps));
  await run(workflow, { store: storeOn(files, { commitEvery: Infinity }) });
  const finished = steps;
  await run(workflow, { store: storeOn(files) });
  assert.equal([[...seen], steps], [[1], finished]);
});

test("a cancelled run frees the store, and resumes", async () => {
  const { folder, runOn } = newStore();
  const execution = start(
    visiting(6, (n) => n === 3 && execution.cancel()),
    { store: icebergStore(folder, { commitEvery: 0 }) },
  );
  assert.is((await rejection(execution.result)).name, "AbortError");
  assert.equal(plain(await runOn(visiting(6, failAt(2)))).outputs.end, numbers(6));
});

test("edited snippets are refused, unless the run is told to resume", async () => {
  const { runOn } = newStore();
  await rejection(runOn(buggy));
  await assertRefused(runOn(counting("'new'")), /before "body" was edited; --resume .* --fresh/);
  const { outputs } = plain(await runOn(counting("'new'"), { resume: true }));
  assert.equal(
    outputs.end.map(({ x }) => x),
    ["old", "old", "new", "new"],
  );
  await runOn(counting("'new'"));
  await assertRefused(runOn(counting("'newer'"), { resume: true }), `had finished before "body" was edited`);
});

test("a loop that met its cap resumes with a higher one", async () => {
  const { runOn } = newStore();
  await rejection(runOn(counting("i", { maxIterations: 3 })));
  assert.is((await runOn(counting("i", { maxIterations: 4 }), { resume: true })).outputs["end"]!.numRows, 4);
});

test("rows of a resumed loop must fit those from before", async () => {
  const { runOn } = newStore();
  await rejection(runOn(buggy));
  const error = await rejection(runOn(counting("1"), { resume: true }));
  assert.match(error.message, /iteration 2 of "start".*do not fit with those of earlier iterations/);
});

test("another workflow, or another mode, is refused, but not another order of keys", async () => {
  const { runOn } = newStore();
  await rejection(runOn(buggy));
  const { operators } = buggy;
  const others = {
    '"numbers" differs': { operators: { ...operators, numbers: { type: "range", count: 5 } } },
    '"more" is new': { operators: { ...operators, more: { type: "range", count: 1 } } },
    '"body" differs': { operators: { ...operators, body: { ...operators["body"]!, columns: { y: "1" } } } },
    "the outputs differ": { outputs: ["numbers"] },
  };
  for (const [reason, other] of Object.entries(others)) {
    await assertRefused(
      runOn({ ...buggy, ...other }, { resume: true }),
      `is from another workflow: ${reason}`,
    );
  }
  const reversed = (object) => Object.fromEntries(Object.entries(object).toReversed());
  const shuffled = reversed(
    Object.fromEntries(Object.entries(operators).map(([id, each]) => [id, reversed(each)])),
  );
  assert.match(
    (await rejection(runOn({ ...buggy, operators: shuffled } as Workflow))).message,
    "missing is not defined",
  );
  await assertRefused(runOn(buggy, {}, { mode: "pipelined" }), "can only go on with --mode materialized");
});

test("an input that has changed is refused, but not one that was touched, unread, or written by the run", async () => {
  const { directory, runOn } = newStore({ "0.csv": "n\n0\n", "1.csv": "n\n1\n", "log-0.csv": "n\n5\n" });
  const workflow = {
    operators: {
      log: { type: "read", path: "log-0.csv" },
      start: { type: "loopStart", input: "log", each: { times: 3 } },
      part: { type: "read", input: "start", path: "{i}.csv" },
      copy: { type: "write", input: "part", path: "log-{i}.csv" },
      end: { type: "loopEnd", input: "copy" },
    },
  };
  assert.match((await rejection(runOn(workflow))).message, "no such file");
  writeFileSync(join(directory, "2.csv"), "n\n2\n");
  writeFileSync(join(directory, "1.csv"), "n\n7\n");
  await assertRefused(runOn(workflow, { resume: true }), `other input: "1.csv" has changed`);
  writeFileSync(join(directory, "1.csv"), "n\n1\n");
  utimesSync(join(directory, "0.csv"), 1, 1);
  assert.equal(plain(await runOn(workflow)).outputs.end, numbers(3));
  rmSync(join(directory, "0.csv"));
  await assertRefused(runOn(workflow), `"0.csv" is gone`);
});

test("what was read from a pipe or a device cannot be compared, so going on needs resume", async () => {
  const { runOn } = newStore();
  const workflow = { operators: { rows: { type: "read", path: devNull, format: "jsonl" } } };
  await runOn(workflow);
  await assertRefused(runOn(workflow), "is a pipe, whose rows only --resume");
  await runOn(workflow, { resume: true });
});

test("fresh starts over, and removes only what the store wrote", async () => {
  const own = {
    "store/notes.txt": "a",
    "store/tables/mine/metadata/v1.metadata.json": "b",
    "store/commits/1.json": "c",
  };
  const { directory, folder, runOn } = newStore(own);
  await rejection(runOn(buggy));
  const beside = join((await listTables(folder)).tables[0]!.location, "data", "mine.parquet");
  writeFileSync(beside, "d");
  await runOn({ operators: { only: { type: "range", count: 1 } } }, { fresh: true });
  for (const [path, text] of Object.entries(own))
    assert.is(readFileSync(join(directory, path), "utf8"), text);
  assert.is(readFileSync(beside, "utf8"), "d");
  assert.is([...filesIn(folder).keys()].filter((path) => !path.includes("result-only")).length, 5);
});

test("many commits leave as few files as a few, and no orphan", async () => {
  const { folder, runOn } = newStore();
  let most = 0;
  // By the listing alone, since a heartbeat's draft may be gone a moment after it.
  const count = () =>
    readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()).length;
  await runOn(visiting(120, () => (most = Math.max(most, count()))));
  assert.ok(most < 50, `${most} files`);
  await assertTidy(localFiles(folder));
});

test("rows spill inside one region, and an output beyond outputBytes is read in batches", async () => {
  const { runOn } = newStore();
  const workflow = {
    operators: { big: { type: "range", count: 200_000 }, small: { type: "range", count: 2 } },
  };
  const result = await runOn(workflow, { commitEvery: Infinity, bufferBytes: 1000, outputBytes: 1000 });
  assert.equal(result.outputs["small"]!.toArray(), numbers(2));
  assert.throws(() => result.outputs["big"], /read it with result.batches\("big"\)/);
  let next = 0;
  for await (const batch of result.batches("big")) assert.ok(rowsOf([batch]).every(({ n }) => n === next++));
  assert.is(next, 200_000);
});

test("an initialization that changes an outer variable in place does not do so twice", async () => {
  const { runOn } = newStore();
  let fails = true;
  const { operators } = visiting(3, (n) => fails && failAt(1)(n));
  const workflow: Workflow = {
    language: "javascript",
    operators: {
      ...operators,
      outer: { type: "loopStart", input: "numbers", each: { times: 1 }, initialization: "log = []" },
      start: { ...operators["start"]!, input: "outer", initialization: "log.push(1)" },
      outerEnd: { type: "loopEnd", input: "end" },
    },
  };
  await rejection(runOn(workflow));
  fails = false;
  assert.equal((await runOn(workflow)).loops["outer"]!.variables["log"], [1]);
});

test("a column that turns to json after a resume keeps every value as it came", async () => {
  const { runOn } = newStore();
  const shapes = [{ a: 1 }, { a: 2 }, { b: [null] }, "text"];
  const workflow = (visit: (n: number) => void): Workflow => ({
    operators: {
      ...visiting(4, visit).operators,
      body: { type: "map", input: "start", columns: { v: ({ i }) => (visit(i), shapes[i]) } },
    },
  });
  await rejection(runOn(workflow(failAt(2))));
  await rejection(runOn(workflow(failAt(3))));
  for (const _ of ["resumed", "finished"])
    assert.equal(
      plain(await runOn(workflow(failAt(2)))).outputs.end.map(({ v }) => v),
      shapes,
    );
});

test("a new folder is its owner's alone, and one that exists keeps its mode", async () => {
  const [made, shared] = [newStore(), newStore()];
  mkdirSync(shared.folder);
  chmodSync(shared.folder, 0o775);
  for (const { runOn } of [made, shared]) await runOn(counting("i"));
  assert.equal(
    [made, shared].map(({ folder }) => statSync(folder).mode & 0o777),
    [0o700, 0o775],
  );
});

test("wrong options and locations are refused", async () => {
  const on = (location, options = {}) => run(buggy, { store: icebergStore(location, options) });
  const folder = temporaryFolder();
  await assertRefused(on(folder, { commitEvry: 1 }), "commitEvery");
  await assertRefused(on(folder, { commitEvery: "1s" }), "a number of milliseconds");
  await assertRefused(on(folder, { fresh: true, resume: true }), "give one of them");
  await assertRefused(on(""), "must be a folder");
  await assertRefused(on("gs://bucket"), "not gs://");
  await assertRefused(on("s3://"), "names no bucket");
  await assertRefused(listTables(folder), "there is no store");
  assert.is(filesIn(folder).size, 0);
});

test.run();
