// Two worker processes give what a local run gives.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { icebergStore } from "../../../lib/iceberg/index.ts";
import { Day, Decimal, run as runLocally, start as startLocally, Timestamp } from "../../../lib/index.ts";
import { run, start } from "../../../lib/temporal/index.ts";
import { seededLoop } from "../../iceberg/seeded-loop.ts";
import { sqlLoop } from "../../lanes/threads/sql-loop.ts";
import { cases, testCases } from "../../support/cases.ts";
import { js, rejection, report } from "../../support/report.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { meeting, rowLoop, until, waitFor } from "../probe.ts";
import { on, temporal, test, workers } from "./cluster.ts";

const spread = async (workflow, options = {}) => JSON.parse(JSON.stringify(await run(workflow, on(options))));
const typesOf = ({ outputs }) => outputs.end.schema.fields.map(String);

/** With `concurrency` on every loop that may have it. */
function concurrent({ operators, ...rest }) {
  const all = Object.values<{ type: string; initialization?; update?; condition? }>(operators);
  const dependent = all.some(
    ({ initialization, update, condition }) => initialization ?? update ?? condition,
  );
  const entries = Object.entries<object>(operators).map(([id, operator]) => [
    id,
    "each" in operator && !dependent ? { ...operator, concurrency: 2 } : operator,
  ]);
  return { ...rest, operators: Object.fromEntries(entries) };
}

testCases(
  test,
  (workflow) => run(concurrent(workflow), on()),
  cases.filter(
    ({ name, workflow }) => name.startsWith("loops/") || JSON.stringify(workflow).includes('"each"'),
  ),
);

for (const language of ["javascript", "python"]) {
  test(`side inputs, inner loops, listed outputs and a second loop come out as here, in ${language}`, async () => {
    const workflow = {
      language,
      outputs: ["totalEnd", "tag", "start", "innerEnd"],
      operators: {
        numbers: { type: "range", count: 23 },
        rates: { type: "values", rows: [{ rate: 10 }, { rate: 2n ** 60n + 1n }] },
        start: { type: "loopStart", input: "numbers", each: { rows: 2 }, concurrency: 3 },
        side: { type: "map", input: "start", columns: { m: "i" } },
        few: { type: "filter", input: "start", where: "row['n'] < 15" },
        inner: { type: "loopStart", input: "few", initialization: "i = 0; seen = [1.5, 2]" },
        tag: { type: "map", input: "inner", columns: { at: "i + seen[0]" } },
        innerEnd: { type: "loopEnd", input: "tag" },
        priced: { type: "join", left: "innerEnd", right: "rates", how: "cross" },
        end: { type: "loopEnd", input: "priced", iterationColumn: "chunk" },
        total: { type: "loopStart", input: "end", each: { group: ["rate"] }, concurrency: 2 },
        sum: { type: "aggregate", input: "total", by: ["rate"], columns: { n: ["sum", "n"] } },
        totalEnd: { type: "loopEnd", input: "sum" },
      },
    };
    const expected = await report(workflow);
    assert.is(expected.outputs.totalEnd.length, 2);
    assert.equal(await spread(workflow), expected);
  });
}

test("a concurrent loop inside another runs on one worker, and gives the same", async () => {
  const workflow = rowLoop(4, "output = { i }");
  Object.assign(workflow.operators, {
    outer: { type: "loopStart", input: "numbers", each: { times: 2 } },
    start: { ...workflow.operators.start, input: "outer" },
    outerEnd: { type: "loopEnd", input: "end" },
  });
  assert.equal(await spread(workflow), await report(workflow));
});

test("Loop End meets each iteration's own columns, under all its options", async () => {
  const code = "output = [null, { a: i }, { a: i + 0.5, b: 'x' }, table.slice(0, 0), { b: null }, {}][i % 6]";
  for (const end of [{ schema: "merge", iterationColumn: "k" }, { collect: "last" }]) {
    const workflow = rowLoop(45, code, undefined, end);
    const [there, here] = await Promise.all([run(workflow, on()), runLocally(workflow)]);
    assert.equal([there.toJSON(), typesOf(there)], [here.toJSON(), typesOf(here)]);
  }
});

test("values keep their types on the way, also under odd names", async () => {
  const row = {
    big: 2n ** 62n,
    nan: Number.NaN,
    day: new Day(86_400_000),
    time: new Timestamp(1n, null),
    price: new Decimal(150n, 2),
    bytes: Uint8Array.of(1),
    list: [{ a: 1 }],
  };
  const workflow = js({
    ["__proto__"]: { type: "values", rows: [row, row, {}] },
    "../../a/b": { type: "loopStart", input: "__proto__", each: { rows: 1 }, concurrency: 2 },
    end: { type: "loopEnd", input: "../../a/b" },
  });
  const [there, here] = await Promise.all([run(workflow, on()), runLocally(workflow)]);
  assert.equal([JSON.stringify(there), typesOf(there)], [JSON.stringify(here), typesOf(here)]);
});

test("a loop over no rows needs no range", async () => {
  assert.equal(await spread(rowLoop(0, "output = table")), await report(rowLoop(0, "output = table")));
});

test("a workflow and its tables may be larger than a Temporal payload", async () => {
  const workflow = rowLoop(0, "output = table");
  const rows = ["a", "b"].map((letter) => ({ text: letter.repeat(2.5 * 2 ** 20) }));
  workflow.operators.numbers = { type: "values", rows };
  assert.ok(JSON.stringify((await spread(workflow)).outputs.end) === JSON.stringify(rows));
});

test("quick iterations share a few activities, and leave no ranges behind", async () => {
  const [store, workflow] = [temporaryFolder(), rowLoop(1000, "output = { i }")];
  const execution = start(workflow, on({ store }));
  let id = "";
  execution.events$.subscribe((event) => event.type === "started" && (id = event.workflowId));
  const expected = await report(workflow);
  assert.equal((await execution.result).toJSON(), expected);
  let events = 0;
  for await (const { historyLength } of temporal.client.workflow.list({ query: `WorkflowId = "${id}"` }))
    events += historyLength;
  assert.ok(events < 600, `${events} events`);
  assert.not.ok(existsSync(join(store, "temporal/loops")));
  assert.equal(await report(workflow, { store: icebergStore(store) }), expected);
});

test("slow iterations spread over both workers, each set up once, through more activities than one history holds", async () => {
  const code = `${meeting()} await new Promise((go) => setTimeout(go, 170)); output = { i, pid: process.pid, mark }`;
  const setup = "const mark = Math.random()";
  const { outputs } = await spread({ ...rowLoop(32, code, { concurrency: 8 }), setup });
  assert.is(new Set(outputs.end.map(({ mark }) => mark)).size, 2);
  assert.equal(
    outputs.end.map(({ i }) => i),
    Array.from({ length: 32 }, (_, i) => i),
  );
  assert.equal(new Set(outputs.end.map(({ pid }) => pid)), new Set(workers.map(({ child }) => child.pid)));
});

const failing = {
  "a snippet's error": rowLoop(9, "if (i >= 3)\n  missing()"),
  "a Python error": { ...rowLoop(9, "output = {'x': 1 // (i - 4)}"), language: "python" },
  "columns that do not fit": rowLoop(9, "output = { x: i < 5 ? i : 'text' }"),
  "one iteration too many": rowLoop(9, "output = table", undefined, { maxIterations: 4 }),
  "a group column that is missing": rowLoop(9, "output = table", { each: { group: ["m"] }, concurrency: 2 }),
};
for (const [what, workflow] of Object.entries(failing)) {
  test(`${what} reads as it does here`, async () => {
    const { start: loop } = workflow.operators;
    const inOrder = { ...workflow, operators: { ...workflow.operators, start: { ...loop, concurrency: 1 } } };
    const here = await rejection(runLocally(inOrder), "RunError");
    const there = await rejection(run(workflow, on()), "RunError");
    for (const part of ["message", "operator", "snippet", "line", "iterations"])
      assert.equal(there[part], here[part]);
  });
}

test("a snippet's error is not retried; after an edit, what was done is kept, and fresh starts over", async () => {
  const store = temporaryFolder();
  const log = join(temporaryFolder(), "log");
  const loops = JSON.stringify(join(store, "temporal/loops"));
  const fail = `if (i === 1) {
    ${waitFor(`fs.readdirSync(${loops}).some((entry) => fs.existsSync(${loops} + "/" + entry + "/ranges/0.json"))`)}
    process.getBuiltinModule("fs").appendFileSync(${JSON.stringify(log)}, "x"); no() }`;
  await rejection(run(rowLoop(4, `${fail}; output = { v: 1 }`), on({ store })), "RunError", "iteration 1");
  assert.is(readFileSync(log, "utf8"), "x");

  const versions = async (options) => {
    const { outputs } = await spread(rowLoop(4, "output = { v: 2 }"), { store, ...options });
    return outputs.end.map(({ v }) => v);
  };
  await rejection(versions({}), "WorkflowError", '"body" was edited');
  assert.equal(await versions({ resume: true }), [1, 2, 2, 2]);
  const resumptions: unknown[] = [];
  assert.equal(await versions({ onResume: (each) => resumptions.push(each) }), [1, 2, 2, 2]);
  assert.equal(resumptions, [{ finished: true, iterations: [] }]);
  assert.equal(await versions({ fresh: true }), [2, 2, 2, 2]);
});

test("a range is made again if a file that it read has changed, and warnings reach the client", async () => {
  const directory = temporaryFolder({ "0.csv": "x\n1\n" });
  const options = on({ directory });
  const workflow = rowLoop(2, "");
  Object.assign(workflow.operators, {
    body: { type: "read", input: "start", path: "{i}.csv" },
    early: { type: "read", path: "early.csv" },
  });
  writeFileSync(join(directory, "early.csv"), "y,y\n1,2\n");
  await rejection(run(workflow, options), "RunError", "1.csv");
  writeFileSync(join(directory, "0.csv"), "x,x\nten,a\n");
  writeFileSync(join(directory, "1.csv"), "x,x\none,b\n");
  const result = await run(workflow, options);
  assert.equal(JSON.parse(JSON.stringify(result)).outputs.end, [
    { x: "ten", x_2: "a" },
    { x: "one", x_2: "b" },
  ]);
  assert.match(result.warnings.find(({ operator }) => operator === "body")?.message ?? "", ".csv");

  const again = await run(workflow, { ...options, fresh: true });
  const operators = again.warnings.map(({ operator }) => operator);
  assert.equal(new Set(operators), new Set(["body", "early"]));
});

test("a Python module that only ranges import is part of the run's version", async () => {
  const directory = temporaryFolder({ "own.py": "by = 1" });
  const options = on({ directory });
  const workflow = {
    ...rowLoop(2, "own = __import__('own')\noutput = {'x': 6 // (own.by - i)}"),
    language: "python",
  };
  await rejection(run(workflow, options), "RunError", "iteration 1");
  writeFileSync(join(directory, "own.py"), "by = 3 ");
  assert.equal((await spread(workflow, options)).outputs.end, [{ x: 2 }, { x: 3 }]);
  writeFileSync(join(directory, "own.py"), "by = 4");
  await rejection(run(workflow, options), "WorkflowError", '"own.py" was edited');
});

test("a body's files are written, and what Python prints goes to its worker", async () => {
  const directory = temporaryFolder();
  const workflow = { ...rowLoop(2, "print('hello from', i)\noutput = table"), language: "python" };
  workflow.operators.save = { type: "write", input: "body", path: "part-{i}.csv" };
  await run(workflow, on({ directory }));
  await until(() => existsSync(join(directory, "part-0.csv")) && existsSync(join(directory, "part-1.csv")));
  await Promise.any(workers.map((worker) => worker.printed("hello from 1")));
});

test("retries, timeouts, skips, inner skips and a cap that stops come out as here, with their events", async () => {
  const value = "row.n % 4 === 1 || (row.n === 2 && attempt < 2) ? missing : attempt";
  const workflow = js(
    {
      numbers: { type: "range", count: 20 },
      start: { type: "loopStart", input: "numbers", each: { rows: 2 }, concurrency: 2 },
      slow: {
        type: "filter",
        input: "start",
        where: "i === 3 ? new Promise(() => {}) : true",
        timeout: "2s",
      },
      inner: { type: "loopStart", input: "slow" },
      call: { type: "map", input: "inner", columns: { value }, retry: { attempts: 2, delay: 1 } },
      innerEnd: { type: "loopEnd", input: "call", onError: "skip" },
      end: { type: "loopEnd", input: "innerEnd", onError: "skip", maxIterations: 8, onMaxIterations: "stop" },
      failed: { type: "failures", input: "end" },
    },
    { outputs: ["end", "failed", "call"] },
  );
  async function watched({ events$, result }) {
    const events: string[] = [];
    events$.subscribe(
      ({ type, operator, loop }) =>
        /retrying|Skipped/.test(type) && events.push(`${type} ${operator} ${loop}`),
    );
    return { result: (await result).toJSON(), warnings: (await result).warnings, events: events.toSorted() };
  }
  const here = await watched(startLocally(workflow));
  assert.equal([here.result.outputs.failed.map(({ n }) => n), here.events.length], [[6, 7], 10]);
  assert.equal(await watched(start(workflow, on())), here);
});

test("one skip too many ends the run early, and the next run makes it again", async () => {
  const folder = temporaryFolder();
  const [log, fixed] = ["log", "fixed"].map((name) => JSON.stringify(join(folder, name)));
  const code = `const fs = process.getBuiltinModule("fs"); fs.appendFileSync(${log}, "x");
    if (!fs.existsSync(${fixed})) throw new Error("down"); output = table`;
  const [workflow, options] = [rowLoop(100, code, undefined, { onError: "skip", maxFailures: 2 }), on()];
  await rejection(run(workflow, options), "RunError", "iteration 2", "down", "maxFailures");
  assert.ok(readFileSync(join(folder, "log")).length <= 10);
  writeFileSync(join(folder, "fixed"), "");
  const { outputs, loops } = await run(workflow, options);
  assert.equal([outputs.end.numRows, loops.start.failures.map(({ iteration }) => iteration)], [98, [0, 1]]);
});

test("parameters and inputs reach every worker, and a store refuses others", async () => {
  const loop = rowLoop(0, "output = {'seen': repr((rate, len(table)))}", {
    each: { rows: { variable: "size" } },
    concurrency: 2,
  });
  const parameters = { rate: { type: "float" }, size: { type: "integer", default: 2 } };
  const workflow = {
    language: "python",
    parameters,
    operators: { ...loop.operators, numbers: { type: "input" } },
  };
  async function* numbers() {
    for (let n = 0; n < 3; n++) yield { n };
  }
  const given = (rate, rows) => ({ store, parameters: { rate }, inputs: { numbers: rows } });
  const store = temporaryFolder();
  assert.equal((await spread(workflow, given(2, numbers()))).outputs.end, [
    { seen: "(2.0, 2)" },
    { seen: "(2.0, 1)" },
  ]);
  await rejection(spread(workflow, given(3, numbers())), "WorkflowError", "rate");
  await rejection(spread(workflow, given(2, [{ n: 1 }])), "WorkflowError", "numbers");
});

test("the command takes --param and --input", async () => {
  const workflow = {
    ...rowLoop(0, "output = { n: table.get(0).n * by }"),
    parameters: { by: { type: "integer" } },
  };
  workflow.operators.numbers = { type: "input" };
  const folder = temporaryFolder({ "w.json": JSON.stringify(workflow), "n.csv": "n\n1\n2\n" });
  const flags = [
    "--store",
    join(folder, "store"),
    "--json",
    "--param",
    "by=3",
    "--input",
    `numbers=${join(folder, "n.csv")}`,
  ];
  const { stdout, stderr } = await temporal.command(["run", join(folder, "w.json"), ...flags]).finished;
  assert.equal(stdout && JSON.parse(stdout).outputs.end, [{ n: 3 }, { n: 6 }], stderr);
});

test("sql runs in ranges", async () => {
  assert.equal(await spread(sqlLoop), await report(sqlLoop));
});

test("a draw from a generator that was seeded outside the body fails, unless the body seeds it", async () => {
  const drawing = (draw) => seededLoop("random.seed(1)", draw);
  await rejection(run(drawing("random.random()"), on()), "RunError", "seeded outside its body");
  const own = drawing("random.seed(i) or random.random()");
  assert.equal(await spread(own), await report(own));
});

test("two ranges that write one path fail the run", async () => {
  const workflow = rowLoop(2, "output = table");
  workflow.operators.save = { type: "write", input: "body", path: "all.csv", repeat: "replace" };
  await rejection(
    run(workflow, on({ directory: temporaryFolder() })),
    "RunError",
    '"save"',
    "both write",
    "all.csv",
  );
});

test("ranges append to one file in order, without the iterations that are skipped", async () => {
  const directory = temporaryFolder();
  const operators = {
    rows: { type: "range", count: 12 },
    start: { type: "loopStart", input: "rows", each: { rows: 1 }, concurrency: 2 },
    save: { type: "write", input: "start", path: "all.csv", repeat: "append" },
    check: { type: "filter", input: "save", where: "row.n % 4 !== 1 || row.no.such" },
    end: { type: "loopEnd", input: "check", onError: "skip" },
  };
  await run(js(operators), on({ directory }));
  assert.is(readFileSync(join(directory, "all.csv"), "utf8"), "n\n0\n2\n3\n4\n6\n7\n8\n10\n11\n");
  assert.equal(readdirSync(directory), ["all.csv"]);
});
