// Failures that the simulator found, each cut down to its cause.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run, type Workflow } from "../../lib/index.ts";
import { checkTrace, simulate } from "../../lib/testing/index.ts";
import { seededStrategy } from "../../lib/testing/strategy.ts";
import { World } from "../../lib/testing/world.ts";
import { customOperators } from "./custom-operators.ts";
import { jsonOf } from "./workflows.ts";

/** The result, which must not depend on the concurrency. */
async function resultOf(make: (concurrency: number) => Omit<Workflow, "language">) {
  const runWith = async (concurrency: number) =>
    jsonOf(await run({ ...make(concurrency), language: "javascript" }, { operators: customOperators }));
  const result = await runWith(2);
  assert.equal(result, await runWith(1));
  return result;
}

test("a listed Loop End inside a concurrent loop is empty when the last outer iteration skips that loop", async () => {
  const { outputs } = await resultOf((concurrency) => ({
    operators: {
      numbers: { type: "range", count: 2 },
      outer: { type: "loopStart", input: "numbers", output: "i === 0 ? table : []" },
      lanes: { type: "loopStart", input: "outer", each: { times: 1 }, concurrency },
      inner: { type: "loopStart", input: "lanes" },
      innerEnd: { type: "loopEnd", input: "inner" },
      lanesEnd: { type: "loopEnd", input: "innerEnd" },
      outerEnd: { type: "loopEnd", input: "lanesEnd" },
    },
    outputs: ["innerEnd"],
  }));
  assert.equal(outputs.innerEnd, []);
});

const changeBySideInput = (reachesEnd: boolean) => (concurrency: number) => ({
  operators: {
    one: { type: "values", rows: [{ v: 0 }] },
    outer: { type: "loopStart", input: "one", initialization: "a = 1", each: { times: 1 } },
    c1: { type: "change", input: "outer", variable: "a" },
    lanes: { type: "loopStart", input: "outer", each: { times: 1 }, concurrency },
    look: { type: "map", input: "lanes", columns: { v: "a" } },
    both: { type: "union", input: ["look", "c1"] },
    lanesEnd: { type: "loopEnd", input: reachesEnd ? "both" : "look" },
    outerEnd: { type: "loopEnd", input: "lanesEnd" },
  },
});

test("a change that a side input brings reaches the outer Loop End, and is not seen in a concurrent body", async () => {
  const { outputs, loops } = await resultOf(changeBySideInput(true));
  assert.equal([outputs.outerEnd, loops.outer.variables.a], [[{ v: 1 }, { v: 0 }], 801]);
});

test("a change that only reaches a side branch of a concurrent loop goes no further", async () => {
  const { loops } = await resultOf(changeBySideInput(false));
  assert.is(loops.outer.variables.a, 1);
});

test("a pause waits for the lanes that are closing because another has failed", async () => {
  const workflow = {
    language: "javascript",
    operators: {
      numbers: { type: "range", count: 3 },
      lanes: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 3 },
      body: { type: "map", input: "lanes", columns: { n: "i === 2 ? missing : i" } },
      lanesEnd: { type: "loopEnd", input: "body" },
    },
  } as const;
  for (let seed = 0; seed < 40; seed++) {
    const { trace, error } = await simulate(workflow, { seed, faults: { step: [0] }, check: false });
    assert.equal(checkTrace(trace), [], `seed ${seed}`);
    assert.match(String(error), "missing is not defined");
  }
});

test("a replay is the same whether a worker tells of its state before or after the lane that it starts", () => {
  const traceOf = (...actors: string[]) => {
    const world = new World(seededStrategy(1));
    for (const actor of actors) world.observe({ type: "changed", actor, state: "running", active: true });
    world.endTurn();
    return world.trace;
  };
  const [worker, lane] = ["worker:start", "lane:start#1/controller"];
  assert.equal(traceOf(worker, lane), traceOf(lane, worker));
});

test("a replay is the same whether a cancelled run tidies up within its last turn or after it", () => {
  const traceOf = (slowly: boolean) => {
    const world = new World(seededStrategy(1));
    world.observe({ type: "changed", actor: "lane:start#1/controller", state: "cancelled", active: false });
    if (slowly) world.endTurn();
    world.observe({ type: "event", event: { type: "cancelled" } });
    world.endTurn();
    return world.trace;
  };
  assert.equal(traceOf(true), traceOf(false));
});

test.run();
