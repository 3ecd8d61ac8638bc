import { test } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator, run } from "../../../lib/index.ts";
import { launch } from "../../../lib/execution/execution.ts";
import { js, rejection } from "../../support/report.ts";

const json = async (workflow, options) => JSON.parse(JSON.stringify(await run(workflow, options)));
const fail = (message) => {
  throw new Error(message);
};
const setting = (values) =>
  defineOperator({ type: "set", open: () => ({ state: values, batch: (batch) => batch }) });
const column = (rows, name = "n") => rows.map((row) => row[name]);
const simple = (end = {}, more = {}, outputs?) => ({
  ...js({
    n: { type: "range", count: 5 },
    s: { type: "loopStart", input: "n" },
    call: { type: "filter", input: "s", where: ({ row }) => row.n % 2 === 0 || fail(`odd ${row.n}`) },
    e: { type: "loopEnd", input: "call", onError: "skip", ...end },
    ...more,
  }),
  ...(outputs && { outputs }),
});

for (const mode of ["materialized", "pipelined"]) {
  test(`a failed iteration gives no rows, and is told of in four ways, ${mode}`, async () => {
    const workflow = simple(
      {},
      { failed: { type: "failures", input: "e" } },
      mode === "pipelined" && ["e", "failed", "s"],
    );
    const result = await run(workflow, { mode });
    const { outputs, loops, operators } = JSON.parse(JSON.stringify(result));
    assert.equal(column(outputs.e), [0, 2, 4]);
    assert.equal(
      outputs.failed,
      [1, 3].map((n) => ({
        n,
        failed_iteration: n,
        failed_operator: "call",
        failed_message: `Error: odd ${n}`,
      })),
    );
    assert.equal(
      loops.s.failures,
      [1, 3].map((n) => ({ iteration: n, operator: "call", message: `Error: odd ${n}`, attempts: 1 })),
    );
    assert.equal([operators.call.runs, operators.e.runs], [5, 5]);
    assert.equal(result.warnings, [{ operator: "s", message: "2 of 5 iterations failed and were skipped" }]);
  });

  test(`no row or change of a skipped iteration survives, from any branch or inner loop, ${mode}`, async () => {
    const { outputs, loops } = await json(
      {
        ...js({
          n: { type: "range", count: 4 },
          s: { type: "loopStart", input: "n", initialization: "i = 0; sum = 0; sizes = []" },
          add: { type: setting(({ sum, i }) => ({ sum: sum + 10 ** i })), input: "s" },
          inner: { type: "loopStart", input: "add", each: { times: 2 } },
          call: {
            type: "filter",
            input: "inner",
            where: ({ row, i }) => row.n % 2 === 0 || i === 0 || fail("late"),
          },
          innerEnd: { type: "loopEnd", input: "call" },
          e: {
            type: "loopEnd",
            input: ["add", "innerEnd"],
            onError: "skip",
            resultAs: "got",
            update: "sizes.push(got.numRows); i++",
          },
        }),
        outputs: ["e", "s", "add", "call", "innerEnd"],
      },
      { mode },
    );
    assert.equal(
      Object.values(outputs).map((rows) => column(rows)),
      [[0, 0, 0, 2, 2, 2], [2], [2], [2], [2, 2]],
    );
    assert.equal(loops.s.variables, { i: 4, sum: 101, sizes: [3, 0, 3, 0] });
  });

  test(`a failure goes to the nearest loop that skips, and a loop's own snippet to the one around it, ${mode}`, async () => {
    const { outputs, loops } = await json(
      js({
        n: { type: "range", count: 3 },
        mark: { type: setting(() => ({ marked: true })), input: "outer" },
        outer: { type: "loopStart", input: "n", each: { row: "item" } },
        inner: { type: "loopStart", input: "outer", each: { times: 2 } },
        call: {
          type: "script",
          input: "inner",
          tables: { side: "mark" },
          code: ({ i, table }) => (i === 0 ? fail("first") : table),
        },
        innerEnd: {
          type: "loopEnd",
          input: "call",
          onError: "skip",
          condition: ({ item }) => item.n !== 1 || fail("own"),
        },
        failed: { type: "failures", input: "innerEnd" },
        outerEnd: { type: "loopEnd", input: ["innerEnd", "failed"], onError: "skip", schema: "merge" },
      }),
      { mode },
    );
    assert.equal(
      outputs.outerEnd.map((row) => [row.n, row.failed_message]),
      [
        [0, null],
        [0, "Error: first"],
        [2, null],
        [2, "Error: first"],
      ],
    );
    assert.equal(loops.outer.failures, [
      { iteration: 1, operator: "innerEnd", message: "Error: own", attempts: 1 },
    ]);
    assert.is(
      loops.outer.variables.marked,
      true,
      "a side input's change to the outer loop outlives the skip",
    );
  });
}

test("a loop never skips a failure of its own snippets", async () => {
  await rejection(run(simple({ update: () => fail("mine") })), "RunError", "mine");
});

test("one failure more than maxFailures fails the run, counted in each entry", async () => {
  await rejection(run(simple({ maxFailures: 1 })), "RunError", "odd 3", "maxFailures");
  const twice = simple(
    { maxFailures: 2 },
    {
      outer: { type: "loopStart", input: "n", each: { times: 2 } },
      s: { type: "loopStart", input: "outer" },
      outerEnd: { type: "loopEnd", input: "e" },
    },
  );
  assert.is((await run(twice)).loops.s.failures.length, 4);
});

test("a failure of the store is neither retried nor skipped", async () => {
  let calls = 0;
  const workflow = simple(
    {},
    { call: { type: "filter", input: "s", where: () => ++calls, retry: { attempts: 3, delay: 0 } } },
  );
  const wrapDocuments = (documents, actor) =>
    new Proxy(documents, {
      get: (target, name) =>
        name === "append" && actor === "worker:call"
          ? async () => fail("disk full")
          : target[name].bind(target),
    });
  await rejection(launch(workflow, {}, { watcher: { wrapDocuments } }).result, "RunError", "disk full");
  assert.is(calls, 1);
});

test("what a skip could not serve is refused", async () => {
  const adding = defineOperator({ type: "adding", reusesOutputStorageOnReExecution: true, open: () => ({}) });
  await rejection(
    run(simple({}, { call: { type: adding, input: "s" } })),
    "WorkflowError",
    "could not take back",
  );
  await rejection(
    run(simple({}, { f: { type: "failures", input: "n" } })),
    "WorkflowError",
    "must be a Loop End",
  );
  await rejection(run(simple({ onError: "fail", maxFailures: 1 })), "WorkflowError", '"maxFailures" needs');
});

test("a loop can stop at its cap with a warning, and keep no rows", async () => {
  const result = await run(simple({ maxIterations: 1, onMaxIterations: "stop", collect: "none" }));
  assert.equal([result.outputs.e.numRows, result.loops.s.iterations], [0, 1]);
  assert.match(result.warnings[0].message, "stopped after 1");
});

test("each gives one row bound to a name, or every full window", async () => {
  const over = async (each, columns) =>
    (
      await json(
        js({
          n: { type: "range", count: 6 },
          s: { type: "loopStart", input: "n", each },
          m: { type: "map", input: "s", columns },
          e: { type: "loopEnd", input: "m" },
        }),
      )
    ).outputs.e;
  assert.equal(column(await over({ row: "item" }, { n: "item.n * 2" })), [0, 2, 4, 6, 8, 10]);
  assert.equal(column(await over({ window: 3, step: 2 }, { i: "i" })), [0, 1, 2, 2, 3, 4]);
  assert.is((await over({ window: 5 }, { i: "i" })).length, 10);
  assert.equal(await over({ window: 7 }, { i: "i" }), []);
});

for (const mode of ["materialized", "pipelined"]) {
  test(`a change after the rows reaches later operators and update, ${mode}`, async () => {
    const scoring = defineOperator({
      type: "scoring",
      open() {
        let score = 0;
        return { batch: (batch) => ((score += batch.get(0).n), batch), stateAfter: () => ({ score }) };
      },
    });
    const { outputs } = await json(
      js({
        n: { type: "range", count: 9 },
        s: { type: "loopStart", input: "n" },
        scoring: { type: scoring, input: "s" },
        m: { type: "map", input: "scoring", columns: { seen: "score" } },
        e: { type: "loopEnd", input: ["s", "m"], schema: "merge", condition: "score < 2" },
      }),
      { mode },
    );
    assert.equal(column(outputs.e, "seen"), [null, 0, null, 1, null, 2]);
  });
}

test.run();
