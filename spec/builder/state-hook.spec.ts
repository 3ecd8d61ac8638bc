import { setImmediate as tick } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator, range, type Variables } from "../../lib/index.ts";

const modes = ["pipelined", "materialized"] as const;
const failure = (promise: Promise<unknown>) =>
  promise.then(
    () => assert.unreachable("it ran"),
    (error) => error,
  );

/** Passes its rows on, and changes the loop's variables. */
const changing = (type: string, state: (variables: Variables) => Variables | Promise<Variables>) =>
  defineOperator({ type, open: () => ({ state, batch: (batch) => batch }) });

for (const mode of modes) {
  test(`the state hook's changes reach later operators, update and the next iteration (${mode})`, async () => {
    const double = changing("double", ({ n }) => tick({ n: Number(n) * 2 }));
    const { rows, loops } = await range(1)
      .loop({
        id: "loop",
        each: { times: 3 },
        initialization: () => ({ n: 1 }),
        body: (it) => it.pipe(double).map({ n: ({ n }) => n }),
        update: ({ n }) => ({ n: n + 1 }),
      })
      .run({ mode });
    assert.equal(
      rows.map(({ n }) => n),
      [2, 6, 14],
    );
    assert.is(loops.loop.variables.n, 15);
  });

  const diamond = (left: Variables, right: Variables) =>
    range(1).loop({
      id: "loop",
      each: { times: 1 },
      initialization: () => ({ a: 0, b: 0 }),
      body(it) {
        const before = it.pipe(changing("before", () => ({ a: 9 })));
        const branch = (type: string, changes: Variables) =>
          before.pipe(changing(type, (all) => ({ ...all, ...changes })));
        return branch("left", left).union(branch("right", right));
      },
    });

  test(`changes that meet at a merge are combined (${mode})`, async () => {
    for (const [left, right, a, b] of [
      [{ a: 1 }, { b: 2 }, 1, 2],
      [{}, { a: 2 }, 2, 0],
      [{ b: [1] }, { b: [1] }, 9, [1]],
    ] as const) {
      assert.equal((await diamond(left, right).run({ mode })).loops.loop.variables, { i: 0, a, b });
    }
  });

  test(`two different new values for one variable fail the run (${mode})`, async () => {
    const error = await failure(diamond({ b: 1 }, { b: 2 }).run({ mode }));
    assert.is(error.name, "RunError");
    assert.match(error.message, '"left" and "right" gave the variable "b" two different new values');
  });
}

test("the state hook changes only the innermost loop, and is not called outside one", async () => {
  let calls = 0;
  const set = changing("set", () => ({ x: ++calls }));
  const { loops } = await range(1)
    .pipe(set)
    .loop({
      id: "outer",
      initialization: () => ({ i: 0, x: 0 }),
      body: (it) => it.loop({ id: "inner", body: (row) => row.pipe(set) }),
    })
    .run();
  assert.equal([loops.outer.variables.x, loops["inner"]!.variables["x"], calls], [0, 1, 1]);
});

test("the state hook cannot set table", async () => {
  const flow = range(1).loop({ body: (it) => it.pipe(changing("set", () => ({ table: 1 }))) });
  assert.match((await failure(flow.run())).message, '"table", which is reserved');
});

test.run();
