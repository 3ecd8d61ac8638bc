// Retries, timeouts, skips and rates give in lanes, and on threads, what they give one iteration at a time.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run, start } from "../../lib/index.ts";
import { js, rejection, report } from "../support/report.ts";

const ways = { "in lanes": {}, "on threads": { threads: 2 } };

const calls = (concurrency, value, policy = {}, end = {}) =>
  js({
    numbers: { type: "range", count: 8 },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency },
    call: { type: "map", input: "start", columns: { value }, ...policy },
    end: { type: "loopEnd", input: "call", ...end },
  });

function flaky(concurrency) {
  const value = "i === 1 || (i === 2 && attempt < 2) ? missing : i === 5 ? new Promise(() => {}) : attempt";
  const policy = { retry: { attempts: 2, delay: 1 }, timeout: "1s" };
  const { operators } = calls(concurrency, value, policy, {
    onError: "skip",
    maxIterations: 6,
    onMaxIterations: "stop",
  });
  return js(
    { ...operators, failed: { type: "failures", input: "end" } },
    { outputs: ["end", "failed", "call"] },
  );
}

/** Loops that skip at the given depths, around an operator that fails now and then. */
const nested = (concurrency, skipping: string, language = "javascript") => {
  const end = (input, name) => ({
    type: "loopEnd",
    input,
    ...(skipping.includes(name) && { onError: "skip", maxFailures: 9 }),
  });
  const value = language === "python" ? "1 // ((row['n'] + 1) % 5)" : "row.n % 5 === 4 ? missing : row.n";
  return {
    language,
    outputs: ["outerEnd", "middle", "call", "innerEnd"],
    operators: {
      numbers: { type: "range", count: 15 },
      outer: { type: "loopStart", input: "numbers", each: { rows: 8 } },
      middle: { type: "loopStart", input: "outer", each: { rows: 2 }, concurrency },
      inner: { type: "loopStart", input: "middle" },
      call: { type: "map", input: "inner", columns: { value } },
      innerEnd: end("call", "inner"),
      middleEnd: end("innerEnd", "middle"),
      outerEnd: end("middleEnd", "outer"),
    },
  };
};

async function watched(workflow, options = {}) {
  const execution = start(workflow, options);
  const events: string[] = [];
  execution.events$.subscribe(({ type, attempt, iteration, iterations }) => {
    if (!["retrying", "iterationSkipped", "attemptEnded"].includes(type)) return;
    events.push(`${type} ${iteration ?? iterations[0].iteration} ${attempt ?? ""}`);
  });
  const result = await execution.result;
  return { result: result.toJSON(), warnings: result.warnings, events: events.toSorted() };
}

for (const [where, options] of Object.entries(ways)) {
  test(`retries, timeouts, skips and a cap that stops have the same result and events ${where}`, async () => {
    const [expected, actual] = await Promise.all([watched(flaky(1)), watched(flaky(3), options)]);
    assert.equal(
      expected.result.outputs.end.map(({ n, value }) => [n, value]),
      [
        [0, 1],
        [2, 2],
        [3, 1],
        [4, 1],
      ],
    );
    assert.equal(
      expected.result.outputs.failed.map(({ n }) => n),
      [1, 5],
    );
    assert.equal(actual, expected);
  });

  for (const skipping of ["inner", "middle", "outer"]) {
    test(`a skip of the ${skipping} loop leaves the same rows, counts and failures ${where}`, async () => {
      const expected = await report(nested(1, skipping));
      assert.ok(expected.loops[skipping].failures.length >= 2);
      assert.equal(await report(nested(3, skipping), options), expected);
    });
  }

  test(`one skip too many fails as it does in order, and little is started after it ${where}`, async () => {
    const workflow = (concurrency) => calls(concurrency, "missing", {}, { onError: "skip", maxFailures: 1 });
    const expected = await rejection(run(workflow(1)), "RunError", "iteration 1", "maxFailures");
    const execution = start(workflow(2), options);
    let started = 0;
    execution.events$.subscribe(({ phase }) => phase === "started" && started++);
    assert.is((await rejection(execution.result, "RunError")).message, expected.message);
    assert.ok(started <= 4, `${started} were started`);
  });

  test(`a rate holds over all lanes ${where}`, async () => {
    const began = Date.now();
    const { outputs } = await report(calls(8, "Date.now()", { rate: { count: 2, per: 150 } }), options);
    // A busy machine can only make a start later.
    const times = outputs.end.map(({ value }) => value - began).toSorted((a, b) => a - b);
    assert.ok(
      times.every((time, at) => time >= Math.floor(at / 2) * 150 - 1),
      String(times),
    );
  });

  test(`a pause does not sit out a retry's delay ${where}`, async () => {
    const execution = start(
      calls(2, "missing", { retry: { attempts: 2, delay: "50m", maxDelay: "50m" } }),
      options,
    );
    await new Promise((waiting) =>
      execution.events$.subscribe(({ type }) => type === "retrying" && waiting(type)),
    );
    await execution.pause();
    assert.is(execution.status, "paused");
    execution.cancel();
    await rejection(execution.result, "AbortError");
  });
}

test("a skip around lanes takes the lowest iteration that fails, though a higher one fails first", async () => {
  let failed;
  const higher = new Promise((resolve) => (failed = resolve));
  const workflow = nested(4, "outer");
  workflow.operators.numbers.count = 8;
  workflow.operators.call.columns.value = async ({ row }) => {
    if (row.n === 2) await higher;
    if (row.n === 6) setImmediate(() => failed());
    if (row.n === 2 || row.n === 6) throw new Error(`row ${row.n}`);
    return row.n;
  };
  const { loops, operators } = await report(workflow);
  assert.equal([loops.outer.failures[0].message, operators.call.runs], ["Error: row 2", 3]);
});

test("Python skips on threads as it does in order", async () => {
  assert.equal(
    await report(nested(2, "middle", "python"), { threads: 2 }),
    await report(nested(1, "middle", "python")),
  );
});

test.run();
