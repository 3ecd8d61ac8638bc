import { test } from "uvu";
import * as assert from "uvu/assert";
import type { StampedState } from "../../actors/messages.ts";
import { defineOperator, run } from "../../lib/index.ts";
import { simulate, type Trace } from "../../lib/testing/index.ts";
import { jsonOf, twoByTwo } from "../testing/workflows.ts";

const { trace } = await simulate(twoByTwo, { seed: 1, mode: "materialized" });

const answers = (trace: Trace, call: string, uri: string) =>
  trace.flatMap((seen) =>
    seen.type === "storeAnswered" && seen.call === call && seen.uri === uri ? seen : [],
  );
const brief = ({ loop_start_id, content, loop_counter }: StampedState) =>
  `${loop_start_id}[${content.iteration}] at ${loop_counter}`;
/** For each run in which the operator passed states on, those states. */
const statesOf = (operator: string, from = trace) =>
  answers(from, "writeState", `state:${operator}`)
    .map(({ states = [] }) => states.map(brief).join(", "))
    .filter(Boolean);
const callsOf = (operator: string, from = trace) =>
  from.flatMap((seen) =>
    seen.type === "operatorCalled" && seen.actor === `worker:${operator}`
      ? `${seen.call} ${(seen.state as { loop?: string } | undefined)?.loop}`
      : [],
  );

test("a Loop Start stamps its own state with its id and a counter of 0", () => {
  assert.equal(statesOf("outer"), ["outer[0] at 0", "outer[1] at 0"]);
});

test("an inner Loop Start passes the outer state on with +1, once per entry", () => {
  assert.equal(statesOf("inner"), [
    "outer[0] at 1, inner[0] at 0",
    "inner[1] at 0",
    "outer[1] at 1, inner[0] at 0",
    "inner[1] at 0",
  ]);
});

test("a body operator leaves the envelope as it is", () => {
  assert.equal(statesOf("body"), statesOf("inner"));
});

test("an inner Loop End passes the outer state on with -1, and not its own", () => {
  assert.equal(statesOf("innerEnd"), ["outer[0] at 0", "outer[1] at 0"]);
});

test("a state that passes through skips the operator: each end works on its own loop's states alone", () => {
  const entry = ["enter outer", "output inner", "output inner"];
  assert.equal(callsOf("inner"), [...entry, ...entry]);
  assert.equal(callsOf("innerEnd"), Array(4).fill("advance inner"));
  assert.equal(callsOf("outerEnd"), Array(2).fill("advance outer"));
});

test("the outer state passes through a loop of no iterations, whose operators are never called", async () => {
  const { operators } = twoByTwo;
  const workflow = { ...twoByTwo, operators: { ...operators, outer: { ...operators.outer!, output: "[]" } } };
  const { trace: empty } = await simulate(workflow, { seed: 1, mode: "materialized" });
  assert.equal(statesOf("body", empty), ["outer[0] at 1", "outer[1] at 1"]);
  assert.equal(statesOf("innerEnd", empty), ["outer[0] at 0", "outer[1] at 0"]);
  assert.equal([...callsOf("body", empty), ...callsOf("innerEnd", empty)], []);
});

test("an inner Loop End resets its output once per outer iteration, and an outermost one never", () => {
  const writes = (end: string) =>
    trace.flatMap((seen) =>
      seen.type === "storeAnswered" && seen.actor === `worker:${end}` && seen.uri === `result:${end}`
        ? seen.call
        : [],
    );
  assert.equal(writes("innerEnd"), ["create", "append", "append", "create", "append", "append"]);
  assert.equal(new Set(writes("outerEnd")), new Set(["append"]));
});

test("a Loop End's output is provisioned once, and a body operator's for every iteration", () => {
  assert.is(answers(trace, "create", "result:outerEnd").length, 1);
  assert.is(answers(trace, "create", "result:body").length, 4);
});

test("every row of a state document has exactly the three columns", () => {
  const rows = trace.flatMap((seen) => (seen.type === "storeAnswered" ? (seen.states ?? []) : []));
  const columns = new Set(rows.map((row) => Object.keys(row).toSorted().join()));
  assert.equal([...columns], ["content,loop_counter,loop_start_id"]);
});

for (const language of ["javascript", "python"] as const) {
  const nested = (initialization: string, body: object) => ({
    language,
    operators: {
      numbers: { type: "range", count: 2 },
      outer: { type: "loopStart", input: "numbers", initialization, output: "table" },
      inner: { type: "loopStart", input: "outer" },
      body: { type: "map", input: "inner", ...body },
      innerEnd: { type: "loopEnd", input: "body" },
      outerEnd: { type: "loopEnd", input: "innerEnd" },
    },
  });

  test(`the envelope never shows among the variables, in ${language}`, async () => {
    const names = new Set<string>();
    const spy = defineOperator({
      type: "spy",
      open: () => ({ state: (variables) => Object.keys(variables).forEach((name) => names.add(name)) }),
    });
    const { loops } = await run(nested("i = 0", { type: spy }));
    assert.equal([...names], ["i"]);
    assert.equal(jsonOf([loops.outer?.variables, loops.inner?.variables]), [{ i: 2 }, { i: 2 }]);
  });

  test(`variables named like the envelope's fields are the user's own, in ${language}`, async () => {
    const initialization = `i = 0; loop_counter = 7; loop_start_id = "mine"; content = 1`;
    const columns = { n: "loop_counter + content", id: "loop_start_id" };
    const { outputs } = jsonOf(await run(nested(initialization, { columns })));
    assert.equal(
      outputs.outerEnd,
      Array.from({ length: 4 }, () => ({ n: 8, id: "mine" })),
    );
  });
}

test.run();
