import { once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { plan, run } from "../../lib/index.ts";
import { dalsegno, startDalsegno } from "../support/dalsegno.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { rowLoop, workflowFile } from "./workflow-file.ts";

test("run prints each output as a table, and each loop with its variables", async () => {
  const operators = {
    ...rowLoop({ initialization: "i = 0; seen = ''" }, { update: "seen += i; i += 1" }),
    named: {
      type: "map",
      input: "end",
      columns: { name: "['zero', null, 'two'][row.n]", tens: "row.n * 10" },
    },
  };
  const { status, stdout, stderr } = await dalsegno(["run", workflowFile(operators)]);
  assert.equal([status, stderr], [0, ""]);
  assert.fixture(
    stdout,
    `named: 3 rows
  n  name  tens
  ─  ────  ────
  0  zero     0
  1  null    10
  2  two     20

loop start: 3 iterations
  i = 3
  seen = "012"
`,
  );
});

test("a long table is cut, with a count of the rest", async () => {
  const { stdout } = await dalsegno(["run", workflowFile({ all: { type: "range", count: 12_000 } })]);
  assert.match(stdout, /^all: 12,000 rows\n/);
  assert.match(stdout, /\n {2}39\n {2}… and 11,960 more rows; --json prints them all\n$/);
});

test("--json prints what the library's result gives", async () => {
  const operators = {
    ...rowLoop({ initialization: "i = 0; big = 2n ** 70n; seen = new Set([NaN])" }),
    ["__proto__"]: { type: "map", input: "end", columns: { 'a"b': "2n ** 60n", day: "new Date(0)" } },
    none: { type: "filter", input: "numbers", where: "false" },
  };
  const { stdout } = await dalsegno(["run", workflowFile(operators), "--json"]);
  assert.is(
    JSON.stringify(JSON.parse(stdout)),
    JSON.stringify(await run({ language: "javascript", operators })),
  );
});

const manyRows = workflowFile({ all: { type: "range", count: 200_000 } });

test("--json reaches a slow reader whole", async () => {
  const { child, finished } = startDalsegno(["run", manyRows, "--json"]);
  await once(child.stdout, "data");
  child.stdout.pause();
  await setTimeout(200);
  child.stdout.resume();
  const rows = JSON.parse((await finished).stdout).outputs.all;
  assert.is(rows.length, 200_000);
  assert.ok(rows.every(({ n }, index) => n === index));
});

test("a reader that leaves early is no error", async () => {
  const { child, finished } = startDalsegno(["run", manyRows, "--json"]);
  child.stdout.once("data", () => child.stdout.destroy());
  const { status, stderr } = await finished;
  assert.equal([status, stderr], [0, ""]);
});

for (const [language, update] of Object.entries({
  javascript: "console.log('at', i); i += 1",
  python: "print('at', i)\ni += 1",
})) {
  test(`what a ${language} snippet prints goes to standard error`, async () => {
    const { stdout, stderr } = await dalsegno([
      "run",
      workflowFile(rowLoop({}, { update }), language),
      "--json",
    ]);
    assert.is(stderr, "at 0\nat 1\nat 2\n");
    assert.is(JSON.parse(stdout).loops.start.iterations, 3);
  });
}

test("a module may be the workflow, and its paths are relative to it", async () => {
  const folder = temporaryFolder({
    "a #1/in.csv": "n\n1\n2\n",
    "a #1/flow.mjs": `process.stdout.write("loading\\n");
      export default { operators: {
        file: { type: "read", path: "in.csv" },
        even: { type: "filter", input: "file", where: ({ row }) => row.n % 2 === 0 },
      } };`,
  });
  const { stdout, stderr } = await dalsegno(["run", join(folder, "a #1/flow.mjs"), "--json"]);
  assert.equal([JSON.parse(stdout).outputs, stderr], [{ even: [{ n: 2 }] }, "loading\n"]);
});

test("check accepts a good workflow without running it", async () => {
  const file = workflowFile(rowLoop({ initialization: "console.log('ran'); i = 0" }));
  const { status, stdout, stderr } = await dalsegno(["check", file]);
  assert.equal([status, stdout, stderr], [0, `${file}: no problems found\n`, ""]);
});

test("plan shows regions, links and loops, in the mode asked for", async () => {
  const file = workflowFile(rowLoop());
  const { stdout } = await dalsegno(["plan", file]);
  assert.match(stdout, /^mode: materialized\n\n3 regions\n/);
  assert.match(stdout, /\n {2}start +end +materialized\n/);
  assert.match(stdout, /\n1 loop\n/);
  assert.equal(
    JSON.parse((await dalsegno(["plan", file, "--json", "--mode", "pipelined"])).stdout),
    JSON.parse(JSON.stringify(plan({ language: "javascript", operators: rowLoop() }, { mode: "pipelined" }))),
  );
});

test("--threads runs a concurrent loop on that many threads, whose prints stay out of the results", async () => {
  const thread = "(console.log('printed'), (await import('node:worker_threads')).threadId)";
  const file = workflowFile({
    ...rowLoop({ each: { rows: 1 }, concurrency: 2 }, { input: "body" }),
    body: { type: "map", input: "start", columns: { thread } },
  });
  const { status, stdout, stderr } = await dalsegno(["run", file, "--threads", "2", "--json"]);
  assert.equal([status, stderr], [0, "printed\n".repeat(3)]);
  assert.is(new Set(JSON.parse(stdout).outputs.end.map((row) => row.thread)).size, 2);
  const refused = await dalsegno(["run", file, "--threads", "two"]);
  assert.is(refused.status, 2);
  assert.match(refused.stderr, "--threads needs a whole number");
});

test.run();
