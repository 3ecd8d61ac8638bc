import { test } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator, run, start } from "../../../lib/index.ts";
import { js, rejection } from "../../support/report.ts";
import { onFakeClock } from "../on-fake-clock.ts";

const rowsOf = (result, id) => JSON.parse(JSON.stringify(result)).outputs[id];
const fail = (message, more = {}) => {
  throw Object.assign(new Error(message), more);
};
const calling = (call, keys) =>
  js({
    one: { type: "range", count: 1 },
    call: { type: "map", input: "one", columns: { got: call }, ...keys },
  });
const never = () => new Promise(() => {});

test("waits grow by the factor up to maxDelay, with up to a quarter added", async () => {
  const workflow = calling(({ attempt }) => (attempt < 6 ? fail("busy") : attempt), {
    retry: { attempts: 6, delay: "1s", factor: 3, maxDelay: "20s" },
  });
  const { result, told } = onFakeClock(workflow, {}, 0.5);
  assert.equal(rowsOf(await result, "call"), [{ n: 0, got: 6 }]);
  assert.equal(
    told("retrying").map(({ attempt, delay }) => [attempt, delay]),
    [
      [2, 1125],
      [3, 3375],
      [4, 10125],
      [5, 22500],
      [6, 22500],
    ],
  );
  assert.equal((await result).operators, { one: { runs: 1 }, call: { runs: 1 } });
});

test("the last error is reported, with the number of attempts", async () => {
  const { result } = onFakeClock(calling(({ attempt }) => fail(`no ${attempt}`), { retry: 3 }));
  const error = await rejection(result, "RunError", "after 3 attempts: Error: no 3");
  assert.equal([error.attempts, error.row, error.cause.message], [3, 0, "no 3"]);
});

test("an error can forbid a retry, or set the wait", async () => {
  const { result, clock } = onFakeClock(
    calling(({ attempt }) => fail("no", attempt === 1 ? { retryAfter: 90_000 } : { retryable: false }), {
      retry: 9,
    }),
    {},
    0.9,
  );
  assert.is((await rejection(result, "RunError")).attempts, 2);
  assert.is(clock.now(), 90_000);
});

for (const mode of ["materialized", "pipelined"]) {
  for (const reuses of [false, true]) {
    test(`a failed attempt leaves no row or change, and nothing upstream runs again, ${mode}, reuse ${reuses}`, async () => {
      const log = [];
      const flaky = defineOperator({
        type: "flaky",
        reusesOutputStorageOnReExecution: reuses,
        open: (_, { attempt }) => ({
          state: () => (attempt === 1 ? { stale: true } : { tries: attempt }),
          batch: () => [{ attempt }],
          finish: () => (attempt < 3 ? fail("not yet") : undefined),
          abort: () => void log.push(`abort ${attempt}`),
        }),
      });
      const { result } = onFakeClock(
        js({
          n: { type: "range", count: 2 },
          s: { type: "loopStart", input: "n" },
          before: { type: "filter", input: "s", where: ({ i }) => log.push(`before ${i}`) },
          flaky: { type: flaky, input: "before", retry: 3 },
          e: { type: "loopEnd", input: "flaky" },
        }),
        { mode },
      );
      assert.equal(
        rowsOf(await result, "e"),
        Array.from({ length: reuses ? 3 : 2 }, () => ({ attempt: 3 })),
      );
      assert.equal({ ...(await result).loops.s.variables }, { i: 2, tries: 3 });
      assert.equal(log, ["before 0", "abort 1", "abort 2", "before 1", "abort 1", "abort 2"]);
    });
  }
}

test("a timeout aborts the attempt's signal, and what that attempt gives later is ignored", async () => {
  const signals = [];
  let late;
  const { result, clock, timers } = onFakeClock(
    calling(
      ({ attempt, signal }) => {
        signals.push(signal);
        if (attempt === 1) return new Promise((resolve) => (late = resolve));
        assert.equal(
          signals.map((each) => each.reason?.name),
          ["TimeoutError", undefined],
        );
        late("late");
        return Promise.resolve("fresh");
      },
      { timeout: "5s", retry: 2 },
    ),
  );
  assert.equal(rowsOf(await result, "call"), [{ n: 0, got: "fresh" }]);
  assert.equal([clock.now(), timers.size], [6000, 0]);
});

test("a timeout without a retry fails the run, also that of code which never gives way", async () => {
  const error = await rejection(
    onFakeClock(calling(never, { timeout: 250 })).result,
    "RunError",
    "timeout of 250 ms",
  );
  assert.is(error.cause.name, "TimeoutError");
  const busy = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  await rejection(run(calling(busy, { timeout: 1 })), "RunError", "TimeoutError");
});

for (const concurrency of [1, 5]) {
  test(`a rate holds over ${concurrency} lanes, and counts retries`, async () => {
    const starts = [];
    const { result, clock } = onFakeClock(
      js({
        n: { type: "range", count: 6 },
        s: { type: "loopStart", input: "n", each: { rows: 1 }, concurrency },
        call: {
          type: "filter",
          input: "s",
          where: ({ i, attempt }) => starts.push(clock.now()) && (i !== 2 || attempt > 1 || fail("again")),
          rate: { count: 3, per: "1m" },
          retry: { attempts: 2, delay: 0 },
          timeout: "1s",
        },
        e: { type: "loopEnd", input: "call" },
      }),
    );
    assert.is(rowsOf(await result, "e").length, 6);
    assert.equal(starts, [0, 0, 0, 60_000, 60_000, 60_000, 120_000]);
  });
}

test("a pause and a cancel do not sit out a retry's delay", async () => {
  const execution = start(calling(() => fail("down"), { retry: { attempts: 2, delay: "10m" } }));
  await new Promise((resolve) =>
    execution.events$.subscribe(({ type }) => type === "retrying" && resolve(type)),
  );
  await execution.pause();
  assert.is(execution.status, "paused");
  execution.cancel();
  await rejection(execution.result, "AbortError");
});

test("a retry that falls due during a pause waits for the resume", async () => {
  const { execution, result, told, timers } = onFakeClock(
    calling(({ attempt }) => attempt > 1 || fail("down"), { retry: 2 }),
  );
  await new Promise((resolve) =>
    execution.events$.subscribe(({ type }) => type === "retrying" && resolve(execution.pause())),
  );
  while (timers.size > 0) await new Promise(setImmediate);
  await execution.pause();
  assert.is(told("attemptStarted").length, 1);
  execution.resume();
  assert.equal(rowsOf(await result, "call"), [{ n: 0, got: true }]);
});

test("a user's variable wins over attempt and signal", async () => {
  const result = await run(
    js({
      n: { type: "range", count: 1 },
      s: { type: "loopStart", input: "n", initialization: "i = 0; attempt = 'mine'; signal = 7" },
      m: { type: "map", input: "s", columns: { both: "attempt + signal" }, retry: 2 },
      e: { type: "loopEnd", input: "m" },
    }),
  );
  assert.equal(rowsOf(result, "e"), [{ n: 0, both: "mine7" }]);
});

for (const workers of [1, 3]) {
  test(`an error says which row of the whole input it was, with ${workers} workers`, async () => {
    const where = ({ row }) => row.n !== 70_000 || fail("bad");
    const workflow = js({
      n: { type: "range", count: 140_000 },
      f: { type: "filter", input: "n", where, workers },
    });
    assert.is((await rejection(run(workflow), "RunError", "row 70000")).row, 70_000);
  });
}

test("a rate holds for attempts that have queued for Python behind a slow one", async () => {
  const code = "import time\nif i == 0: time.sleep(1)\noutput = [{'at': time.time()}]";
  const result = await run({
    operators: {
      n: { type: "range", count: 5 },
      s: { type: "loopStart", input: "n", each: { rows: 1 }, concurrency: 5 },
      call: { type: "script", input: "s", code, rate: { count: 1, per: 200 } },
      e: { type: "loopEnd", input: "call" },
    },
  });
  const [first, ...queued] = rowsOf(result, "e")
    .map(({ at }) => at * 1000)
    .toSorted((a, b) => a - b);
  // A busy machine can only make a start later. Python's clock is in whole milliseconds.
  const waits = queued.map((at) => at - first);
  assert.ok(
    waits.every((wait, turn) => wait >= turn * 200 - 2),
    String(waits),
  );
});

test("any number of lanes may listen to the signal without a warning from Node", async () => {
  const { getMaxListeners } = await import("node:events");
  const result = await run(calling(({ signal }) => getMaxListeners(signal) > 1024, {}));
  assert.equal(rowsOf(result, "call"), [{ n: 0, got: true }]);
});

test.run();
