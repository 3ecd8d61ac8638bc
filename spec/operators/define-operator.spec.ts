import { setImmediate as tick } from "node:timers/promises";
import { type Table, tableFromArrays } from "apache-arrow";
import { test } from "uvu";
import * as assert from "uvu/assert";
import * as v from "valibot";
import {
  defineOperator,
  type OperatorHooks,
  plan,
  range,
  run,
  source,
  tableOf,
  values,
} from "../../lib/index.ts";

const modes = ["pipelined", "materialized"] as const;
const failure = (promise: Promise<unknown>) =>
  promise.then(
    () => assert.unreachable("it ran"),
    (error) => error,
  );
const sourceOf = (hooks: OperatorHooks) =>
  source(defineOperator({ type: "mine", ports: {}, open: () => hooks }));
const operatorOf = (hooks: OperatorHooks) => defineOperator({ type: "mine", open: () => hooks });
const numbers = ({ rows }) => rows.map(({ n }) => n);

const repeat = defineOperator({
  type: "repeat",
  ports: {},
  properties: { word: v.string(), times: v.optional(v.number(), 2) },
  check: ({ word, times }) => (word.length * times > 10 ? ["that is too long"] : []),
  open: ({ word, times }) => ({ finish: () => ({ text: word.repeat(times) }) }),
});

test("a workflow names an operator that the options give, or holds the definition itself", async () => {
  const named = await run({ operators: { a: { type: "repeat", word: "ab" } } }, { operators: [repeat] });
  assert.equal(named.outputs["a"]!.toArray(), [{ text: "abab" }]);
  const held = await run({ operators: { a: { type: repeat, word: "ab", times: 1 } } });
  assert.equal(held.outputs["a"]!.toArray(), [{ text: "ab" }]);
});

test("its properties are validated as a built-in operator's are", async () => {
  const operators = {
    a: { type: repeat },
    b: { type: repeat, word: 1, tims: 1 },
    c: { type: repeat, word: "abcdef" },
  };
  const { problems } = await failure(run({ operators }));
  assert.equal(
    problems.map(({ operator, message }) => `${operator}: ${message}`),
    [
      'a: "word" is missing',
      'b: unknown key "tims"; did you mean "times"?',
      'b: "word": expected string but received 1',
      "c: that is too long",
    ],
  );
});

test("its type cannot be a built-in one's", async () => {
  const error = await failure(range(1).run({ operators: [{ ...repeat, type: "map" }] }));
  assert.match(error.message, 'two operators are defined with the type "map"');
});

test("a hook gives rows in any form, now or later", async () => {
  const table = tableFromArrays({ n: Int32Array.of(1, 2) });
  const forms: [OperatorHooks["finish"], number[]][] = [
    [() => {}, []],
    [() => null, []],
    [() => ({ n: 1 }), [1]],
    [() => [{ n: 1 }, { n: 2 }], [1, 2]],
    [() => table, [1, 2]],
    [() => [table, table.batches[0]!], [1, 2, 1, 2]],
    [() => tick({ n: 3 }), [3]],
    [
      function* () {
        yield { n: 0 };
        yield null;
        yield table;
      },
      [0, 1, 2],
    ],
    [
      async function* () {
        yield await tick([{ n: 0 }]);
        yield table;
      },
      [0, 1, 2],
    ],
  ];
  for (const [finish, expected] of forms) assert.equal(numbers(await sourceOf({ finish }).run()), expected);
  const error = await failure(sourceOf({ finish: () => 5 as never }).run());
  assert.match(error.message, /"mine".*Expected a table, a row/s);
});

test("an async hook ends before the next begins, and a generator runs only a bounded way ahead of it", async () => {
  let [made, taken, lead, busy] = [0, 0, 0, false];
  const fast = sourceOf({
    *finish() {
      for (; made < 500; made++) yield { n: made };
    },
  });
  const slow = operatorOf({
    async batch(batch) {
      assert.not.ok(busy);
      busy = true;
      await tick();
      busy = false;
      lead = Math.max(lead, made - (taken += batch.numRows));
      return batch;
    },
  });
  assert.equal(numbers(await fast.pipe(slow).run()), [...Array(500).keys()]);
  assert.ok(lead < 100, `it ran ${lead} batches ahead`);
});

for (const mode of modes) {
  test(`ports are delivered one after another, and dependees whole before them (${mode})`, async () => {
    const seen: unknown[] = [];
    const several = defineOperator({
      type: "several",
      ports: { first: "one", absent: "optional", rest: "list", side: "dependee" },
      async open(_, { tables }) {
        seen.push(await tick(tables.get("side")!.numRows));
        return {
          batch: (batch, port) => void seen.push([port, batch.numRows]),
          finish: () => void seen.push("end"),
        };
      },
    });
    const late = sourceOf({
      async *finish() {
        yield await tick({ n: 1 });
        await tick();
      },
    });
    await late
      .pipe(several, {}, { inputs: { rest: [range(2), range(3)], side: range(70_000) } })
      .run({ mode });
    assert.equal(seen, [70_000, [0, 1], [1, 2], [2, 3], "end"]);
  });

  test(`in a loop it opens once per iteration, with the same side table and the variables in reach (${mode})`, async () => {
    const sides = new Set<Table | undefined>();
    const look = defineOperator({
      type: "look",
      ports: { input: "one", side: "dependee" },
      open(_, context) {
        sides.add(context.tables.get("side"));
        return { finish: async () => ({ inLoop: context.inLoop, ...(await context.variables()) }) };
      },
    });
    const side = range(1);
    const { rows } = await range(1)
      .loop({
        each: { times: 1 },
        initialization: () => ({ outer: "x" }),
        body: (all) =>
          all.loop({ each: { times: 2 }, body: (it) => it.pipe(look, {}, { inputs: { side } }) }),
      })
      .run({ mode });
    assert.equal(
      rows,
      [0, 1].map((i) => ({ inLoop: true, i, outer: "x" })),
    );
    assert.is(sides.size, 1);
  });

  test(`reusesOutputStorageOnReExecution adds each run's rows to the earlier ones (${mode})`, async () => {
    const counts = async (reusesOutputStorageOnReExecution: boolean) => {
      const keep = { ...operatorOf({ batch: (batch) => batch }), reusesOutputStorageOnReExecution };
      const flow = range(3).loop({ body: (it) => it.pipe(keep).aggregate({ columns: { n: ["count"] } }) });
      return numbers(await flow.run({ mode }));
    };
    assert.equal(await counts(false), [1, 1, 1]);
    assert.equal(await counts(true), [1, 2, 3]);
  });
}

test("an error names the operator and the iteration, and abort is called for that run only", async () => {
  const calls: string[] = [];
  const cause = new Error("no twos");
  const picky = operatorOf({
    batch(batch) {
      if (tableOf([batch]).get(0)!["n"] === 2) throw cause;
    },
    finish: () => void calls.push("finish"),
    abort: async () => void calls.push(await tick("abort")),
  });
  const error = await failure(
    range(5)
      .loop({ body: (it) => it.pipe(picky, {}, { id: "picky" }) })
      .run(),
  );
  assert.match(error.message, /"picky".*iteration 2.*no twos/s);
  assert.is(error.cause, cause);
  assert.equal(calls, ["finish", "finish", "abort"]);
});

test("cancelling aborts the signal and calls abort, although a hook never settles", async () => {
  const calls: string[] = [];
  const stuck = defineOperator({
    type: "stuck",
    open(_, { signal }) {
      signal.addEventListener("abort", () => calls.push("signal"));
      return {
        batch: () => new Promise(() => void tick().then(execution.cancel)),
        abort: () => void calls.push("abort"),
      };
    },
  });
  const execution = range(1).pipe(stuck).start();
  assert.is((await failure(execution.result)).name, "AbortError");
  assert.equal(calls, ["signal", "abort"]);
});

test("blocking cuts a region, and requiresMaterializedExecution changes the default mode", () => {
  const planWith = (flags: object) =>
    plan(
      range(1)
        .pipe({ ...operatorOf({}), ...flags })
        .limit(1)
        .build(),
    );
  assert.equal(
    [{}, { blocking: true }, { requiresMaterializedExecution: true }].map(
      (it) => planWith(it).regions.length,
    ),
    [1, 2, 3],
  );
});

test("a warning reaches the result once", async () => {
  const wary = defineOperator({
    type: "wary",
    open: (_, context) => ({ finish: () => context.warn("look out") }),
  });
  const { warnings } = await values([{ n: 1 }, { n: 2 }])
    .loop({ body: (it) => it.pipe(wary) })
    .run();
  assert.equal(warnings, [{ operator: "wary", message: "look out" }]);
});

for (const concurrency of [1, 3]) {
  test(`setUp and dispose are called once a run, in ${concurrency} lanes, also when it fails`, async () => {
    const calls = [];
    const pooled = defineOperator({
      type: "pooled",
      setUp: async () => (calls.push("setUp"), { opened: 0 }),
      dispose: ({ opened }) => void calls.push(`dispose after ${opened}`),
      open: (_, __, pool) => ({ finish: () => [{ opened: ++pool.opened }] }),
    });
    const operators = {
      n: { type: "range", count: 5 },
      s: { type: "loopStart", input: "n", each: { rows: 1 }, concurrency },
      p: { type: pooled, input: "s" },
      e: { type: "loopEnd", input: "p" },
    };
    await run({ operators });
    await run({ operators: { ...operators, x: { type: "select", input: "e", columns: ["no"] } } }).catch(() =>
      calls.push("failed"),
    );
    assert.equal(calls, ["setUp", "dispose after 5", "setUp", "dispose after 5", "failed"]);
  });
}

test.run();
