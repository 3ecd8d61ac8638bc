import { test } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator, run, start } from "../../../lib/index.ts";
import { js, rejection, report } from "../../support/report.ts";

const loop = (atStart = {}, atEnd = {}, count = 3) =>
  js({
    numbers: { type: "range", count },
    start: { type: "loopStart", input: "numbers", ...atStart },
    end: { type: "loopEnd", input: "start", ...atEnd },
  });
const rows = async (workflow) => (await report(workflow)).outputs.end;

test("the body runs once although the condition never holds", async () => {
  assert.equal(await rows(loop({}, { condition: "false" })), [{ n: 0 }]);
});

test("on no rows only initialization runs", async () => {
  const { loops } = await report(
    loop({ initialization: "seen = 7", output: "missing" }, { update: "missing()" }, 0),
  );
  assert.equal(loops.start, { iterations: 0, variables: { seen: 7 } });
});

test("exactly maxIterations may run", async () => {
  assert.is((await rows(loop({}, { maxIterations: 3 }))).length, 3);
  await rejection(
    run(loop({}, { maxIterations: 2 })),
    "RunError",
    "after 2",
    "maxIterations",
    'iteration 1 of "start"',
  );
});

test("collect last keeps the last iteration, even if it has no rows", async () => {
  assert.equal(await rows(loop({}, { collect: "last", iterationColumn: "at" })), [{ n: 2, at: 2 }]);
  assert.equal(await rows(loop({ output: "i < 2 ? table : []" }, { collect: "last" })), []);
});

test("iterationColumn does not overwrite a column", async () => {
  await rejection(run(loop({}, { iterationColumn: "n" })), "RunError", "would replace");
});

test("an integer that a float cannot hold does not widen", async () => {
  const workflow = loop({ output: "({ v: i === 0 ? 2n ** 60n + 1n : 0.5 })" });
  await rejection(run(workflow), "RunError", '"v"', 'iteration 1 of "start"');
});

test("resultAs is seen by update and condition, and is not kept", async () => {
  const atEnd = { resultAs: "got", update: "i += 1; sum += got.get(0).n", condition: "got.get(0).n < 1" };
  const { loops } = await report(loop({ initialization: "i = 0; sum = 10" }, atEnd));
  assert.equal(loops.start, { iterations: 2, variables: { i: 2, sum: 11 } });
});

test("with each, update and condition see the number of the iteration that just ran", async () => {
  const workflow = loop(
    { each: { rows: 2 }, initialization: "seen = []" },
    { update: "seen.push(i)", condition: "i < 1" },
    9,
  );
  assert.equal((await report(workflow)).loops.start, { iterations: 2, variables: { i: 1, seen: [0, 1] } });
});

test("an inner loop that assigns an outer name gets its own, fresh on each entry", async () => {
  const { outputs, loops } = await report(
    js({
      numbers: { type: "range", count: 2 },
      outer: { type: "loopStart", input: "numbers", initialization: "i = 0; total = 100", output: "table" },
      inner: { type: "loopStart", input: "outer" },
      tag: { type: "map", input: "inner", columns: { total: "total" } },
      innerEnd: { type: "loopEnd", input: "tag", update: "i += 1; total += 1" },
      end: { type: "loopEnd", input: "innerEnd" },
    }),
  );
  assert.equal(
    outputs.end.map(({ total }) => total),
    [100, 101, 100, 101],
  );
  assert.equal(
    [loops.outer.variables, loops.inner.variables],
    [
      { i: 2, total: 100 },
      { i: 2, total: 102 },
    ],
  );
});

test("an operator listed from inside a loop gives its last run, though later entries were empty", async () => {
  const operators = {
    numbers: { type: "range", count: 3 },
    outer: { type: "loopStart", input: "numbers" },
    few: { type: "filter", input: "outer", where: "row.n < 2" },
    inner: { type: "loopStart", input: "few" },
    body: { type: "map", input: "inner", columns: {} },
    innerEnd: { type: "loopEnd", input: "body" },
    end: { type: "loopEnd", input: "innerEnd" },
  };
  const { outputs } = await report(js(operators, { outputs: ["body", "innerEnd"] }));
  assert.equal(outputs, { body: [{ n: 1 }], innerEnd: [] });
});

test("a body in one language reads the variables of a loop in the other", async () => {
  const { outputs } = await report({
    operators: {
      numbers: { type: "range", count: 2 },
      outer: { type: "loopStart", input: "numbers", initialization: "i = 0\nnames = ('a', 'b')" },
      named: { type: "map", input: "outer", language: "javascript", columns: { name: "names[i]" } },
      inner: { type: "loopStart", input: "named", initialization: () => ({ i: 0, times: 3 }) },
      repeated: { type: "map", input: "inner", columns: { name: "row['name'] * times + names[0]" } },
      innerEnd: { type: "loopEnd", input: "repeated" },
      end: { type: "loopEnd", input: "innerEnd" },
    },
  });
  assert.equal(outputs.end, [
    { n: 0, name: "aaaa" },
    { n: 1, name: "bbba" },
  ]);
});

for (const language of ["python", "javascript"]) {
  test(`a state hook may change a list in place and return it, in ${language}`, async () => {
    const type = defineOperator({
      type: "note",
      open: () => ({ state: ({ seen, i }) => (seen.push(i), { seen }) }),
    });
    const workflow = { ...loop({ initialization: "i = 0; seen = []" }, { input: "note" }), language };
    workflow.operators.note = { type, input: "start" };
    assert.equal((await report(workflow)).loops.start.variables.seen, [0, 1, 2]);
  });
}

test("events tell each iteration, and then complete", async () => {
  const execution = start(loop({}, {}, 2));
  const told = [];
  await execution.events$.forEach((event) => told.push([event.type, event.iteration].join(" ").trim()));
  assert.equal(told, [
    "started",
    "operatorStarted",
    "iterationStarted 0",
    "iterationEnded 0",
    "iterationStarted 1",
    "iterationEnded 1",
    "completed",
  ]);
});

test.run();
