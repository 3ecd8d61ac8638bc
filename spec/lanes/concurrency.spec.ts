import { setImmediate as turn, setTimeout as sleep } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator, run, start } from "../../lib/index.ts";
import { js, rejection, report } from "../support/report.ts";

const rowLoop = (count, concurrency, value, end = {}) =>
  js({
    numbers: { type: "range", count },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency },
    body: { type: "map", input: "start", columns: { value } },
    end: { type: "loopEnd", input: "body", ...end },
  });

/** Calls that say how many ran at once. None ends before `count` have begun, however slowly they do. */
function overlapping(count: number) {
  let [running, fill] = [0, () => {}];
  const full = new Promise<void>((resolve) => (fill = resolve));
  const calls = {
    most: 0,
    async take(milliseconds: number) {
      calls.most = Math.max(calls.most, ++running);
      if (running === count) fill();
      await full;
      await sleep(milliseconds);
      running -= 1;
    },
  };
  return calls;
}

/** A side input, a side branch, an inner loop and listed outputs, inside an outer loop. */
const nested = (concurrency, language = "javascript") => ({
  language,
  outputs: ["outerEnd", "tag", "start", "innerEnd"],
  operators: {
    numbers: { type: "range", count: 7 },
    rates: { type: "values", rows: [{ rate: 10 }, { rate: 2n ** 60n + 1n }] },
    outer: {
      type: "loopStart",
      input: "numbers",
      each: { times: 2 },
      initialization:
        language === "python"
          ? "base = (1, 2.0)\ndef f(x): return x + 1"
          : "base = [1, 2]; function f(x) { return x + 1 }",
    },
    start: { type: "loopStart", input: "outer", each: { rows: 2 }, concurrency },
    side: { type: "map", input: "start", columns: { m: "i" } },
    few: { type: "filter", input: "start", where: "row['n'] < 5" },
    inner: { type: "loopStart", input: "few" },
    tag: { type: "map", input: "inner", columns: { at: "f(i) + base[0]" } },
    innerEnd: { type: "loopEnd", input: "tag" },
    priced: { type: "join", left: "innerEnd", right: "rates", how: "cross" },
    end: { type: "loopEnd", input: "priced", iterationColumn: "chunk" },
    outerEnd: { type: "loopEnd", input: "end" },
  },
});

for (const mode of ["materialized", "pipelined"]) {
  test(`a concurrent loop gives all that the sequential one does, ${mode}`, async () => {
    const expected = await report(nested(undefined), { mode });
    assert.is(expected.outputs.outerEnd.length, 20);
    assert.equal(expected.outputs.tag, [{ n: 4, at: 2 }]);
    assert.equal(await report(nested(3), { mode }), expected);
  });
}

for (const language of ["javascript", "python"]) {
  test(`threads give all that one thread does, in ${language}`, async () => {
    assert.equal(
      await report(nested(3, language), { threads: 2 }),
      await report(nested(undefined, language)),
    );
  });
}

test("n iterations are in flight, and rows come in iteration order", async () => {
  const calls = overlapping(3);
  const slowFirst = ({ i }) => calls.take(12 - i).then(() => i);
  const { outputs } = await report(rowLoop(10, 3, slowFirst));
  assert.is(calls.most, 3);
  assert.equal(
    outputs.end,
    Array.from({ length: 10 }, (_, n) => ({ n, value: n })),
  );
});

test("a slow iteration stalls nothing", async () => {
  let finish;
  const last = new Promise((resolve) => (finish = resolve));
  const { outputs } = await run(rowLoop(500, 2, ({ i }) => (i === 499 && finish(i), i === 0 ? last : i)));
  assert.is(outputs.end.get(0).value, 499);
});

test("what waits behind a slow iteration is bounded in bytes", async () => {
  const large = "x".repeat(2 ** 23);
  let release;
  const first = new Promise((resolve) => (release = resolve));
  const execution = start(rowLoop(12, 2, ({ i }) => (i === 0 ? first : large), { collect: "none" }));
  let begun = 0;
  execution.events$.subscribe(({ type, phase, iteration }) => {
    if (type !== "iterationRan") return;
    if (phase === "started") begun += 1;
    // A lane is given its next job in the turn in which it finishes.
    else if (iteration === 8) void turn().then(() => release(String(begun)));
  });
  await execution.result;
  assert.is(await first, "9");
});

test("the first failure cancels the rest, and names its own iteration", async () => {
  const value = ({ i }) => (i === 2 ? Promise.reject(new Error("no good")) : new Promise(() => {}));
  const error = await rejection(run(rowLoop(50, 4, value)), "RunError", "no good");
  assert.equal([error.operator, error.iterations], ["body", [{ loop: "start", iteration: 2 }]]);
});

test("a failure on a thread reads as it does on the caller's", async () => {
  const workflow = rowLoop(5, 2, "i === 3 ? missing : i");
  const local = await rejection(run(workflow), "RunError", "missing is not defined");
  assert.is((await rejection(run(workflow, { threads: 2 }), "RunError")).message, local.message);
});

test("no lane runs past maxIterations", async () => {
  const seen = [];
  await rejection(
    run(rowLoop(9, 4, ({ i }) => seen.push(i), { maxIterations: 3 })),
    "RunError",
    "maxIterations",
  );
  assert.equal(
    seen.toSorted((a, b) => a - b),
    [0, 1, 2],
  );
});

test("a step ends one iteration, and nothing runs while paused", async () => {
  let running = 0;
  const execution = start(
    rowLoop(40, 3, async () => (running++, await sleep(2), running--)),
    { paused: true },
  );
  await execution.step();
  await execution.step();
  assert.is(running, 0);
  assert.equal(await execution.variables(), { start: { i: 1 } });
  execution.resume();
  assert.is((await execution.result).outputs.end.numRows, 40);
});

test("a snippet that never returns on a thread can be cancelled, and the next run works", async () => {
  const execution = start(rowLoop(4, 2, "i === 0 ? 0 : (() => { for (;;); })()"), { threads: 2 });
  execution.events$.subscribe((event) => event.type === "iterationEnded" && execution.cancel());
  await rejection(execution.result, "AbortError");
  assert.is((await run(rowLoop(4, 2, "i"), { threads: 2 })).outputs.end.numRows, 4);
});

test("what makes iterations depend on one another is refused", async () => {
  await rejection(run(rowLoop(3, 2, "i", { update: "x = 1" })), "WorkflowError", "independent", '"update"');
  const type = defineOperator({ type: "bump", open: () => ({ state: () => ({ x: 1 }) }) });
  const workflow = rowLoop(3, 2, "i");
  workflow.operators.body = { type, input: "start" };
  await rejection(run(workflow), "RunError", '"body" changed the variable "x"');
  await rejection(run(workflow, { threads: 2 }), "WorkflowError", "custom operator cannot be sent");
});

test("two new values for an outer variable that meet only on a side branch fail the run", async () => {
  const setTo = (a) => ({
    type: defineOperator({ type: "set", open: () => ({ state: () => ({ a }), batch: (rows) => rows }) }),
    input: "outer",
  });
  const workflow = js({
    numbers: { type: "range", count: 2 },
    outer: { type: "loopStart", input: "numbers" },
    one: setTo(1),
    two: setTo(2),
    start: { type: "loopStart", input: "one", each: { rows: 1 }, concurrency: 2 },
    branch: { type: "union", input: ["start", "two"] },
    end: { type: "loopEnd", input: "start" },
    outerEnd: { type: "loopEnd", input: "end" },
  });
  await rejection(run(workflow), "RunError", '"branch"', "two different new values");
});

test("function snippets are refused for threads, by name", async () => {
  await rejection(
    run(
      rowLoop(3, 2, () => 1),
      { threads: 2 },
    ),
    "WorkflowError",
    '"body"',
    "columns.value",
    "function",
  );
});

test("a column with an empty name keeps it on a thread", async () => {
  const workflow = rowLoop(2, 2, "1");
  workflow.operators.numbers = { type: "values", rows: [{ "": { "": 1 } }, { "": { "": 2 } }] };
  assert.equal(await report(workflow, { threads: 2 }), await report(workflow));
});

test("a thread never runs a function that an outer loop has since replaced", async () => {
  const workflow = js({
    numbers: { type: "range", count: 2 },
    outer: { type: "loopStart", input: "numbers", each: { times: 2 }, initialization: "f = () => 1" },
    start: { type: "loopStart", input: "outer", each: { rows: 1 }, concurrency: 2 },
    body: { type: "map", input: "start", columns: { n: "f()" } },
    end: { type: "loopEnd", input: "body" },
    outerEnd: { type: "loopEnd", input: "end", update: "f = () => 2" },
  });
  assert.equal([...(await run(workflow)).outputs.outerEnd.getChild("n")], [1, 1, 2, 2]);
  await rejection(run(workflow, { threads: 2 }), "RunError", '"f"', "initialization");
});

test("workers share the batches and keep the rows in order", async () => {
  const type = defineOperator({
    type: "drip",
    ports: {},
    open: () => ({
      *finish() {
        for (let n = 0; n < 50; n++) yield { n };
      },
    }),
  });
  const calls = overlapping(4);
  const where = ({ row }) => calls.take(row.n % 3).then(() => row.n % 5 !== 0);
  const { outputs, operators } = await report(
    js({ drip: { type }, kept: { type: "filter", input: "drip", where, workers: 4 } }),
  );
  assert.is(calls.most, 4);
  assert.is(operators.kept.runs, 1);
  assert.equal(
    outputs.kept,
    Array.from({ length: 50 }, (_, n) => ({ n })).filter(({ n }) => n % 5 !== 0),
  );
});

for (const [language, initialization, at] of [
  ["javascript", "seen = { all: [] }; fixed = [new Map([[1, table]])]", "seen.all.push(fixed.length)"],
  ["python", "seen = {'all': []}; fixed = [{1: table}]", "seen['all'].append(len(fixed))"],
]) {
  test(`lanes that change an outer variable in place fail by its name, in ${language}`, async () => {
    const failing = run({
      language,
      operators: {
        numbers: { type: "range", count: 3 },
        outer: { type: "loopStart", input: "numbers", each: { times: 2 }, initialization },
        start: { type: "loopStart", input: "outer", each: { rows: 1 }, concurrency: 2 },
        note: { type: "map", input: "start", columns: { at } },
        end: { type: "loopEnd", input: "note" },
        outerEnd: { type: "loopEnd", input: "end" },
      },
    });
    await rejection(failing, "RunError", 'the variable "seen" of "outer" in place');
  });
}

test.run();
