// Code reaches threads as a module, and lanes there reach their run as those on its own thread do.
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { range, start } from "../../../lib/index.ts";
import { openJournal } from "../../../lib/journal/index.ts";
import { js, rejection } from "../../support/report.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

// By its URL, since a compiled spec would hold a copy of what it names.
const module = new URL("coded-flow.mjs", import.meta.url);
const { default: flow, flowTimes } = await import(module.href);
const setup = { javascript: "const offset = 7" };
const onThreads = { threads: 2, module, setup };
const onAsk = () => ({ ok: false });
const expected = [0, 1, 2, 3, 4, 5].map((n) => ({
  n,
  scaled: n * 10,
  offset: 7,
  doubled: 2 * n,
  isMainThread: false,
  words: process.argv.slice(2).join(),
  ok: n !== 4,
}));

test("functions, steps, a custom operator, setup and a question run on threads", async () => {
  const { rows, steps } = await flow.run({ ...onThreads, onAsk });
  assert.equal(
    rows.map((row) => ({ ...row })),
    expected,
  );
  assert.equal(steps, { twice: { made: 6, reused: 0, failed: 0, cost: 6 } });
});

test("a budget, a quota and a question hold over threads, and no call is made twice", async () => {
  const journal = openJournal(join(temporaryFolder(), "journal.db"));
  const options = { ...onThreads, journal, job: "job" };
  const {
    reason,
    partial,
    steps: paid,
  } = await rejection(flow.run({ ...options, budget: 2 }), "WaitingError");
  assert.equal([reason, partial.rowsEnd.numRows, paid.twice.cost], ["budget", 2, 2]);
  const { questions } = await rejection(flow.run(options), "WaitingError");
  await journal.answer(questions[0].token, { ok: false });
  const { rows, steps } = await flow.run(options);
  assert.equal([rows.map((row) => ({ ...row })), steps.twice.made, steps.twice.reused], [expected, 0, 6]);
  await journal.close();
});

test("a module that is missing, or is of another workflow, is refused by name", async () => {
  const other = range(2).loop({
    id: "rows",
    each: { rows: 1 },
    concurrency: 2,
    body: (one) => one.map({ scaled: () => 1 }),
  });
  await rejection(other.run(onThreads), "RunError", '"map"', "must export the workflow that is run");
  const missing = new URL("nowhere.ts", import.meta.url);
  await rejection(other.run({ ...onThreads, module: missing }), "RunError", "nowhere.ts");
  await rejection(other.run({ ...onThreads, module: "flow.ts" }), "WorkflowError", '"module"', "URL");
  await rejection(other.run({ threads: 2 }), "WorkflowError", "columns.scaled", 'the option "module"');
});

test("a flow that is written like the module's, but closes over other values, is refused", async () => {
  const other = flowTimes((n) => n * 3).run({ ...onThreads, onAsk });
  await rejection(other, "RunError", '"map"', "built apart");
});

test("a module that starts its own run on threads fails, and starts no threads without end", async () => {
  await rejection(import("./self-starting.ts"), "RunError", "starts a run as it is imported");
});

/** Three iterations of three, of which the second skips at its last. */
const nested = (concurrency) =>
  js({
    numbers: { type: "range", count: 9 },
    start: { type: "loopStart", input: "numbers", each: { rows: 3 }, concurrency },
    middle: { type: "loopStart", input: "start", each: { times: 1 }, concurrency },
    inner: { type: "loopStart", input: "middle" },
    call: { type: "map", input: "inner", columns: { value: "row.n === 5 ? missing : row.n" } },
    innerEnd: { type: "loopEnd", input: "call" },
    middleEnd: { type: "loopEnd", input: "innerEnd" },
    end: { type: "loopEnd", input: "middleEnd", onError: "skip" },
  });

async function streamed(concurrency, options, ordered) {
  const seen: string[] = [];
  for await (const { iteration, outer, table } of start(nested(concurrency), options).stream("innerEnd", {
    ordered,
  }))
    seen.push(`${outer.map((each) => each.iteration).join(".")}.${iteration} ${table.get(0).value}`);
  return ordered ? seen : seen.toSorted();
}

async function innerEvents(concurrency, options) {
  const execution = start(nested(concurrency), options);
  const seen: string[] = [];
  execution.events$.subscribe(({ type, loop, operator, iteration, outer }) => {
    if (loop === "inner") seen.push(`${type} ${outer[0].iteration}.${iteration}`);
    if (type === "operatorStarted") seen.push(operator);
  });
  await execution.result;
  return seen.toSorted();
}

for (const [where, options] of Object.entries({ "in lanes": {}, "on threads": { threads: 2 } })) {
  test(`a loop inside concurrent and skipping ones is streamed as it is in order, ${where}`, async () => {
    const all = [0, 1, 2, 3, 4, 6, 7, 8].map((n) => `${Math.floor(n / 3)}.0.${n % 3} ${n}`);
    assert.equal(await streamed(undefined, {}, true), all);
    for (const ordered of [true, false]) assert.equal(await streamed(2, options, ordered), all);
  });

  test(`inner iterations and operators have their events ${where}`, async () => {
    assert.equal(await innerEvents(2, options), await innerEvents(undefined, {}));
  });

  test(`each kind of breakpoint pauses the run ${where}`, async () => {
    for (const [breakpoint, reason] of [
      [{ before: "call" }, 'before "call"'],
      [{ loop: "inner", when: "i === 2" }, 'i === 2 in "inner" holds'],
      [{ onFailure: true }, "missing is not defined"],
    ] as const) {
      const execution = start(nested(2), options);
      const paused = new Promise((resolve) =>
        execution.events$.subscribe((event) => event.type === "paused" && resolve(event.reason)),
      );
      await execution.setBreakpoints([breakpoint]);
      assert.match(await paused, reason);
      await execution.setBreakpoints([]);
      execution.resume();
      assert.is((await execution.result).outputs.end.numRows, 6);
    }
  });
}

test.run();
