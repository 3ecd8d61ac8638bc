import { getEventListeners } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator, type Workflow } from "../../lib/index.ts";
import { formatTrace, simulate, SimulationError, type SimulationOptions } from "../../lib/testing/index.ts";
import { readTrace } from "../../lib/inspector/trace/read-trace.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { jsonOf, twoByTwo, twoByTwoRows } from "./workflows.ts";

const textOf = async (workflow: Workflow, options: SimulationOptions) =>
  formatTrace((await simulate(workflow, options)).trace);
const rejection = (work: Promise<unknown>) =>
  work.then(
    () => assert.unreachable("it should have been rejected"),
    (error) => error,
  );

const inLanes = (body: object): Workflow => ({
  operators: {
    numbers: { type: "range", count: 4 },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 2 },
    body: { type: "map", input: "start", ...body },
    end: { type: "loopEnd", input: "body" },
  },
});

test("different seeds give different schedules and the same result", async () => {
  const schedules = new Set<string>();
  for (let seed = 0; seed < 20; seed++) {
    const { result, trace } = await simulate(twoByTwo, { seed, mode: "pipelined" });
    assert.equal(jsonOf(result).outputs.outerEnd, twoByTwoRows);
    schedules.add(formatTrace(trace));
  }
  assert.is(schedules.size, 20);
});

test("an hour's delay takes no real time, and the fault `timeout` makes an attempt late", async () => {
  const workflow = inLanes({
    // A row's attempt that waits for nothing is over within one turn.
    type: "script",
    code: ({ table }) => table,
    timeout: "60m",
    retry: { attempts: 200, delay: "60m" },
  });
  const { result, trace, exact } = await simulate(workflow, { seed: 3, faults: { timeout: 0.1 } });
  assert.equal(
    jsonOf(result).outputs.end,
    [0, 1, 2, 3].map((n) => ({ n })),
  );
  assert.match(formatTrace(trace), /event retrying body .*timeout/);
  assert.ok(exact);
});

test("the answers to questions come in the order that the seed picks", async () => {
  const orders = new Set<string>();
  for (let seed = 0; seed < 12; seed++) {
    const order: unknown[] = [];
    const onAsk = ({ rows }) => ({ ok: order.push(rows[0].n) > 0 });
    const { result } = await simulate(inLanes({ type: "ask", columns: { ok: "boolean" } }), { seed, onAsk });
    assert.equal(
      jsonOf(result).outputs.end,
      [0, 1, 2, 3].map((n) => ({ n, ok: true })),
    );
    orders.add(order.join());
  }
  assert.ok(orders.size > 2);
});

test("a seed replays exactly, however long the user's promises and generators really take", async () => {
  const dawdle = () => sleep(Math.random() * 4);
  const slow = defineOperator({
    type: "slow",
    async open() {
      await dawdle();
      return {
        state: dawdle,
        async *batch(batch) {
          yield await dawdle().then(() => batch);
          yield await dawdle().then(() => batch);
        },
      };
    },
  });
  for (const seed of [1, 2, 3]) {
    const options = { seed, mode: "pipelined", faults: { pause: 0.02 } } as const;
    assert.is(await textOf(inLanes({ type: slow }), options), await textOf(inLanes({ type: slow }), options));
  }
});

test("a seed replays exactly whether an operator answers at once or by a promise", async () => {
  const workflow = inLanes({ columns: { n: ({ row }) => (Math.random() < 0.5 ? row.n : sleep(1, row.n)) } });
  for (let seed = 0; seed < 10; seed++)
    assert.is(await textOf(workflow, { seed }), await textOf(workflow, { seed }));
});

test("a seed replays exactly whether an operator throws or rejects", async () => {
  const refuse = ({ row }) => {
    if (row.n % 2) throw new Error("odd");
    return row.n;
  };
  const [throws, rejects] = [refuse, async (scope) => refuse(scope)].map((n) => {
    const { operators } = inLanes({ columns: { n } });
    return { operators: { ...operators, end: { ...operators.end, onError: "skip" } } };
  });
  for (let seed = 0; seed < 20; seed++)
    assert.is(await textOf(throws, { seed }), await textOf(rejects, { seed }));
});

test("a seed replays exactly with Python loops inside lanes", async () => {
  const { operators } = inLanes({
    input: "inner",
    columns: { n: "__import__('time').sleep(__import__('random').random() / 200) or i" },
  });
  const workflow = {
    operators: {
      ...operators,
      inner: { type: "loopStart", input: "start", initialization: "i = 0" },
      innerEnd: { type: "loopEnd", input: "body" },
      end: { type: "loopEnd", input: "innerEnd" },
    },
  };
  for (const seed of [1, 2, 3]) assert.is(await textOf(workflow, { seed }), await textOf(workflow, { seed }));
});

test("operators that wait for each other get there once patience runs out, and the replay is not called exact", async () => {
  let meet: (() => void) | undefined;
  const pair = () =>
    new Promise<void>((resolve) => {
      if (!meet) return void (meet = resolve);
      resolve(meet());
      meet = undefined;
    });
  const workflow = inLanes({ columns: { n: ({ row }) => pair().then(() => row.n) } });
  const { result, exact } = await simulate(workflow, { seed: 1, patience: 10 });
  assert.equal([result?.outputs.end?.numRows, exact], [4, false]);
});

for (const fault of ["operatorError", "storeError", "cancel", "pause", "step"] as const) {
  test(`the guarantees hold with ${fault} at each turn of a run`, async () => {
    const options = { seed: 3, mode: "pipelined" } as const;
    const { turns } = await simulate(twoByTwo, options);
    const endings = new Set<string>();
    for (let turn = 0; turn < turns; turn++) {
      const { result, error } = await simulate(twoByTwo, { ...options, faults: { [fault]: [turn] } });
      if (result) assert.equal(jsonOf(result).outputs.outerEnd, twoByTwoRows);
      endings.add(error?.name ?? "completed");
    }
    const failure = { operatorError: ["RunError"], storeError: ["RunError"], cancel: ["AbortError"] }[
      fault as string
    ];
    // In the last turns, it is too late to make a difference.
    assert.equal([...endings], [...(failure ?? []), "completed"]);
  });
}

test("a run that is paused at every turn still ends", async () => {
  const { result } = await simulate(twoByTwo, {
    seed: 1,
    paused: true,
    faults: { pause: 1, resume: 1, step: 1 },
  });
  assert.equal(jsonOf(result).outputs.outerEnd, twoByTwoRows);
});

test("a run that fails by itself rejects with the seed and the cause, unless check is false", async () => {
  const workflow = inLanes({ columns: { n: "missing" }, language: "javascript" });
  const error = await rejection(simulate(workflow, { seed: 12 }));
  assert.instance(error, SimulationError);
  assert.match(error.message, /seed 12.*missing is not defined/s);
  assert.equal([error.cause.name, error.violations], ["RunError", []]);
  assert.is(error.simulation.seed, 12);
  assert.not.match(inspect(error), "trace:", "a test runner would print the whole trace");
  assert.is((await simulate(workflow, { seed: 12, check: false })).error?.message, error.cause.message);
});

test("no loop skips a store's error in a lane inside it, whichever call fails", async () => {
  const { operators } = inLanes({ columns: { m: "1" }, language: "javascript" });
  const workflow = {
    operators: {
      ...operators,
      numbers: { type: "range", count: 2 },
      outer: { type: "loopStart", input: "numbers", each: { times: 1 } },
      start: { ...operators.start, input: "outer" },
      outerEnd: { type: "loopEnd", input: "end", onError: "skip" },
    },
  };
  const { turns } = await simulate(workflow, { seed: 1 });
  for (let turn = 0; turn < turns; turn++) {
    const { result, trace } = await simulate(workflow, { seed: 1, faults: { storeError: [turn] } });
    const wasInjected = trace.some(({ type }) => type === "injected");
    assert.is(result === undefined, wasInjected, `at turn ${turn}`);
  }
});

test("an endless loop and a promise that never settles each break the guarantee that a run ends", async () => {
  const { operators } = twoByTwo;
  const endless = {
    ...twoByTwo,
    operators: { ...operators, outerEnd: { ...operators.outerEnd!, condition: "true" } },
  };
  const hung = inLanes({ columns: { n: () => new Promise(() => {}) } });
  for (const [workflow, limit, reason] of [
    [endless, { maxTurns: 500 }, "still going after 500 turns"],
    [hung, { patience: 5, timeout: 200 }, "nothing happened for 200 ms"],
  ] as const) {
    const { violations } = await rejection(simulate(workflow, { seed: 1, ...limit }));
    assert.equal(
      violations.map(({ guarantee }) => guarantee),
      ["ends"],
    );
    assert.match(violations[0].message, reason);
  }
});

test("it takes the options of a run, and lets go of the signal", async () => {
  const controller = new AbortController();
  let events = 0;
  const count = () => ++events === 100 && controller.abort();
  const { error } = await simulate(twoByTwo, { seed: 1, signal: controller.signal, inspect: count });
  assert.is(error?.name, "AbortError");
  assert.equal(getEventListeners(controller.signal, "abort"), []);
});

test("a bad workflow or option is refused by name", async () => {
  for (const [options, words] of [
    [undefined, `"seed" must be a whole number`],
    [{ seed: 0.5 }, `"seed" must be a whole number`],
    [{ seed: 1, channelCapacity: 0 }, `"channelCapacity" must be a whole number from 1`],
    [{ seed: 1, faults: { flood: 1 } }, `there is no fault "flood"`],
    [{ seed: 1, faults: { cancel: 7 } }, `"cancel" must be a chance from 0 to 1`],
    [{ seed: 1, mdoe: "pipelined" }, `unknown key "mdoe"`],
    [{ seed: 1, store: "folder" }, `"store" must be a store`],
  ] as const) {
    assert.match((await rejection(simulate(twoByTwo, options as never))).message, words);
  }
  assert.is((await rejection(simulate({ operators: {} }, { seed: 1 }))).name, "WorkflowError");
});

test("a simulation is saved as a trace that the inspector reads, and saving does not change it", async () => {
  const traceFile = join(temporaryFolder(), "seed-5.trace");
  const options = { seed: 5, mode: "pipelined", faults: { pause: 0.02 } } as const;
  assert.is(await textOf(twoByTwo, { ...options, traceFile }), await textOf(twoByTwo, options));
  const statuses: string[] = [];
  const summary = await readTrace(
    traceFile,
    (record) => record.type === "status" && statuses.push(record.status),
  );
  assert.equal(
    [summary.title, summary.truncated, statuses.at(-1)],
    ["Simulation with seed 5", false, "completed"],
  );
});

test.run();
