import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import {
  defineOperator,
  type Execution,
  run,
  type RunOptions,
  start,
  type Workflow,
} from "../../../lib/index.ts";
import { jsonOf, twoByTwo, twoByTwoRows } from "../../testing/workflows.ts";

const endless = (body: object = {}): Workflow => ({
  language: "javascript",
  operators: {
    one: { type: "range", count: 1 },
    start: { type: "loopStart", input: "one", output: "table" },
    body: { type: "map", input: "start", columns: { n: "i" }, ...body },
    end: { type: "loopEnd", input: "body", condition: "true", collect: "last", maxIterations: null },
  },
});

/** Starts a run, and notes each iteration that ends and each change of status. */
function watched(workflow: Workflow, options?: RunOptions) {
  const execution = start(workflow, options);
  const ended: string[] = [];
  const statuses: string[] = [];
  execution.events$.subscribe((event) => {
    if (event.type === "iterationEnded") ended.push(`${event.loop} ${event.iteration}`);
    else if (!event.type.endsWith("Started")) statuses.push(event.type);
  });
  return { ...execution, ended, statuses };
}

const endingOf = ({ result }: Pick<Execution, "result">) =>
  result.then(
    () => "completed",
    (error: Error) => error.name,
  );

async function until(condition: () => boolean): Promise<void> {
  while (!condition()) await sleep(1);
}

for (const mode of ["materialized", "pipelined"] as const) {
  test(`step() runs one iteration of the innermost loop, ${mode}`, async () => {
    const { step, ended, result } = watched(twoByTwo, { mode, paused: true });
    const steps: string[][] = [];
    for (let count = 0; count < 5; count++) steps.push(await step().then(() => ended.splice(0)));
    assert.equal(steps, [["inner 0"], ["inner 1"], ["outer 0", "inner 0"], ["inner 1"], ["outer 1"]]);
    assert.equal(jsonOf(await result).outputs.outerEnd, twoByTwoRows);
  });

  test(`step(loop) runs to the end of an iteration of that loop, ${mode}`, async () => {
    const { step, ended, variables, resume, result } = watched(twoByTwo, { mode, paused: true });
    await step("outer");
    assert.equal(ended, ["inner 0", "inner 1", "outer 0"]);
    assert.equal(jsonOf(await variables()), { outer: { o: 1 }, inner: { i: 2 } });
    resume();
    assert.equal(jsonOf(await result).outputs.outerEnd, twoByTwoRows);
  });

  test(`pause() holds an endless loop still, and resume() lets it go on, ${mode}`, async () => {
    const execution = watched(endless(), { mode });
    const { ended } = execution;
    await until(() => ended.length > 10);
    await execution.pause();
    const count = ended.length;
    await sleep(30);
    assert.is(ended.length, count);
    assert.is((await execution.variables()).start?.i, count);
    execution.resume();
    await until(() => ended.length > count);
    execution.cancel();
    assert.is(await endingOf(execution), "AbortError");
    assert.equal(execution.statuses, ["started", "paused", "resumed", "cancelled"]);
  });
}

test("steps asked for at once are taken one after another", async () => {
  const execution = watched(endless(), { paused: true });
  const counts = await Promise.all([1, 2, 3].map(() => execution.step().then(() => execution.ended.length)));
  assert.equal(counts, [1, 2, 3]);
  execution.cancel();
  await endingOf(execution);
});

test("a step in a concurrent loop ends one iteration, and no lane runs while it is paused", async () => {
  let calls = 0;
  const workflow = {
    operators: {
      numbers: { type: "range", count: 50 },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 3 },
      body: {
        type: "map",
        input: "start",
        columns: { n: ({ row }) => sleep(1).then(() => (calls++, row.n)) },
      },
      end: { type: "loopEnd", input: "body" },
    },
  };
  const { step, ended, resume, result } = watched(workflow, { paused: true });
  await step();
  await step();
  const before = calls;
  await sleep(30);
  assert.equal([ended, calls], [["start 0", "start 1"], before]);
  resume();
  assert.equal([...(await result).outputs.end!.getChild("n")!], [...Array(50).keys()]);
});

test("step() refuses a loop that does not exist, and the run is none the worse", async () => {
  const execution = start(twoByTwo);
  assert.match(await execution.step("outter").catch(String), /no Loop Start "outter".*"outer"/);
  assert.is(await endingOf(execution), "completed");
});

test("pause() waits for an operator that is at work", async () => {
  let finish: ((value: number) => void) | undefined;
  const execution = start(endless({ columns: { n: () => new Promise((resolve) => (finish = resolve)) } }));
  await until(() => finish !== undefined);
  const paused = execution.pause().then(() => "paused");
  assert.is(await Promise.race([paused, sleep(30, "waiting")]), "waiting");
  finish!(1);
  await paused;
  execution.cancel();
  assert.is(await endingOf(execution), "AbortError");
});

test("any four calls, before the actors exist or after, are harmless and all settle", async () => {
  const calls = ["pause", "step", "resume"] as const;
  for (let number = 0; number < 2 * 3 ** 4; number++) {
    const execution = start(twoByTwo, { mode: "pipelined" });
    if (number >= 3 ** 4) await execution.step();
    const chosen = [1, 3, 9, 27].map((place) => calls[Math.floor(number / place) % 3]!);
    await Promise.all(chosen.map(async (call) => execution[call]()));
    execution.resume();
    assert.equal(jsonOf(await execution.result).outputs.outerEnd, twoByTwoRows, chosen.join());
  }
});

test("calls after the end do nothing, and the variables can still be read", async () => {
  const execution = watched(twoByTwo);
  await execution.result;
  execution.cancel();
  execution.resume();
  await Promise.all([execution.pause(), execution.step()]);
  assert.equal(execution.statuses, ["started", "completed"]);
  assert.equal(jsonOf(await execution.variables()), { outer: { o: 2 }, inner: { i: 2 } });
});

test("a paused run can be cancelled, twice too, and waiting steps settle", async () => {
  const execution = watched(endless());
  await execution.pause();
  const steps = [execution.step(), execution.step()];
  execution.cancel();
  execution.cancel();
  await Promise.all(steps);
  assert.is(await endingOf(execution), "AbortError");
  assert.is(execution.statuses.filter((status) => status === "cancelled").length, 1);
});

test("a run that is cancelled at once, or whose signal has aborted, runs nothing", async () => {
  let runs = 0;
  const workflow = endless({ columns: { n: () => runs++ } });
  const execution = start(workflow);
  execution.cancel();
  assert.is(await endingOf(execution), "AbortError");
  assert.is(await endingOf(start(workflow, { signal: AbortSignal.abort() })), "AbortError");
  assert.is(runs, 0);
});

test("a signal cancels with its reason as the cause, and no run keeps a listener on it", async () => {
  const controller = new AbortController();
  const { signal } = controller;
  await run(twoByTwo, { signal });
  assert.equal(getEventListeners(signal, "abort"), []);
  setTimeout(() => controller.abort("enough"), 20);
  const error = await run(endless(), { signal }).catch((thrown) => thrown);
  assert.equal([error.name, error.cause], ["AbortError", "enough"]);
  assert.equal(getEventListeners(signal, "abort"), []);
});

test("cancel() does not wait for a promise that never settles, and tells the operator", async () => {
  const told: string[] = [];
  const stuck = defineOperator({
    type: "stuck",
    open(_, { signal }) {
      signal.addEventListener("abort", () => told.push("signal"));
      return { batch: () => new Promise(() => told.push("batch")), abort: () => void told.push("abort") };
    },
  });
  const execution = start({
    operators: { one: { type: "range", count: 1 }, stuck: { type: stuck, input: "one" } },
  });
  await until(() => told.length > 0);
  execution.cancel();
  assert.is(await endingOf(execution), "AbortError");
  assert.equal(told, ["batch", "signal", "abort"]);
});

const flood = defineOperator({
  type: "flood",
  ports: {},
  open: () => ({
    *finish() {
      for (;;) yield { n: 1 };
    },
  }),
});

for (const [name, workflow] of Object.entries({
  "a busy loop": endless(),
  "a loop of promises that settle at once": endless({ columns: { n: async () => 1 } }),
  "a source that never ends": {
    operators: { flood: { type: flood }, none: { type: "filter", input: "flood", where: () => false } },
  },
  "a busy concurrent loop": {
    operators: {
      one: { type: "range", count: 1 },
      start: { type: "loopStart", input: "one", each: { times: 1e9 }, concurrency: 4 },
      end: { type: "loopEnd", input: "start", collect: "last", maxIterations: null },
    },
  },
})) {
  test(`${name} leaves the host's timers running, and can be paused and cancelled`, async () => {
    const execution = start(workflow);
    for (let ticks = 0; ticks < 10; ticks++) await sleep(2);
    await execution.pause();
    execution.resume();
    await sleep(2);
    execution.cancel();
    assert.is(await endingOf(execution), "AbortError");
  });
}

test.run();
