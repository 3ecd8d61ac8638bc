import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect, isDeepStrictEqual } from "node:util";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Day, Decimal, range, run, start, tableOf, Timestamp } from "../../../lib/index.ts";
import { restoreVariables, saveVariables } from "../../../lib/snippets/javascript/saved-variables.ts";
import { batchFromRows } from "../../../lib/tables/batch-from-rows.ts";
import { js, rejection, report } from "../../support/report.ts";

const numbers = { type: "range", count: 3 };
const loop = (atStart, atEnd = {}) =>
  js({
    numbers,
    start: { type: "loopStart", input: "numbers", ...atStart },
    end: { type: "loopEnd", input: "start", ...atEnd },
  });
const variablesOf = async (workflow) => (await report(workflow)).loops.start.variables;
const apply = (operator) => js({ numbers, out: { input: "numbers", ...operator } });

test("declared and assigned names alike are the loop's variables, and none becomes a global", async () => {
  const initialization =
    "let i = 0, unset\nconst { a, b: [c] } = { a: 1, b: [2] }\nvar d = 3\nleak = 4\n{ let local = 5 }";
  assert.equal(await variablesOf(loop({ initialization })), { i: 3, unset: null, a: 1, c: 2, d: 3, leak: 4 });
  assert.not("leak" in globalThis);
});

test("functions and classes from initialization see the current variables, in the body too", async () => {
  const workflow = loop(
    {
      initialization:
        "let i = 0; const twice = () => i * 2; class Box { v = i }; function more() { return i < 2 }",
    },
    { condition: "more()", input: "body" },
  );
  workflow.operators.body = { type: "map", input: "start", columns: { v: "twice() + new Box().v" } };
  const { outputs, loops } = await report(workflow);
  assert.equal(
    outputs.end.map(({ v }) => v),
    [0, 3],
  );
  assert.equal(loops.start.variables, { i: 2 });
});

test("text may await, and functions may be async", async () => {
  const initialization = "i = 0; const { basename } = await import('node:path'); name = basename('a/b')";
  assert.equal(await variablesOf(loop({ initialization }, { update: async ({ i }) => ({ i: i + 1 }) })), {
    i: 3,
    name: "b",
  });
});

test("a variable that was never set is an error, and not NaN", async () => {
  const error = await rejection(
    run(loop({}, { update: "i += 1\ntotal += 1" })),
    "RunError",
    "total is not defined",
  );
  assert.equal([error.operator, error.snippet, error.line, error.code], ["end", "update", 2, "total += 1"]);
  await rejection(run(loop({ initialization: () => ({ k: 0 }) })), "RunError", "output", '"i"');
});

test("a function cannot bind table, but may return its whole scope", async () => {
  await rejection(run(loop({}, { update: () => ({ table: 1 }) })), "RunError", "reserved");
  assert.equal(await variablesOf(loop({}, { update: (scope) => ({ ...scope, i: scope.i + 1 }) })), { i: 3 });
});

test("the user's own error is the cause", async () => {
  const cause = new RangeError("too far");
  const error = await rejection(
    run(apply({ type: "filter", where: () => Promise.reject(cause) })),
    "RunError",
    "RangeError: too far",
  );
  assert.is(error.cause, cause);
});

test("a misspelt column is an error, in text and in a function", async () => {
  await rejection(run(apply({ type: "filter", where: "row.n > 1 && row.nn > 1" })), "RunError", '"nn"');
  await rejection(run(apply({ type: "filter", where: ({ row }) => row.nn > 1 })), "RunError", '"nn"');
});

test("a misspelt column is an error on whichever row, and in whichever iteration, it is first read", async () => {
  const filter = (where) => run(apply({ type: "filter", where }));
  await rejection(
    filter(({ row }) => row.n > 1 && row.nn > 1),
    "RunError",
    '"nn"',
  );
  await rejection(
    filter(({ row }) => row.n > 1 && row?.["n n"] > 1),
    "RunError",
    '"n n"',
  );
  await rejection(
    filter((s) => (({ row: r }) => r.n > 1 && r.nn > 1)(s)),
    "RunError",
    '"nn"',
    "row 2",
  );
  await rejection(filter("'n' in row && row.n > 1 && row.nn > 1"), "RunError", '"nn"');
  await rejection(filter("row.length > 0"), "RunError", '"length"');
  assert.is((await filter(({ row }) => ("nn" in row ? row.nn : row.n))).outputs.out.numRows, 2);
  const workflow = loop({ each: { times: 2 } }, { input: "body" });
  workflow.operators.body = { type: "map", input: "start", columns: { v: "row[['n', 'nn'][i]]" } };
  await rejection(run(workflow), "RunError", '"nn"', "iteration 1");
});

test("text that only makes a function is refused", async () => {
  await rejection(
    run(apply({ type: "filter", where: "row => row.n > 1" })),
    "WorkflowError",
    "where",
    "function",
  );
  await rejection(
    run(loop({}, { update: "({ i }) => ({ i: i + 1 })" })),
    "WorkflowError",
    "update",
    "function",
  );
  assert.equal(await variablesOf(loop({}, { condition: "(() => i < 2)()" })), { i: 2 });
});

test("text that takes table for a list is refused, unless it made that list itself", async () => {
  await rejection(run(loop({}, { condition: "i < table.length" })), "WorkflowError", "table.numRows");
  await rejection(run(loop({ output: "table[i]" })), "WorkflowError", "table[i]", "table.get(i)");
  const script = (code) => apply({ type: "script", code });
  await rejection(run(script("\noutput = table[0]")), "WorkflowError", "line 2");
  for (const code of [
    "table = table.toArray(); output = table[table.length - 1]",
    "output = ((table) => table[2])([...table])",
    "output = [...table[Symbol.iterator]()][2]",
  ]) {
    assert.equal((await report(script(code))).outputs.out, [{ n: 2 }], code);
  }
});

test("a function that assigns to its scope fails, since that would change nothing", async () => {
  const counting = (update) =>
    loop({ each: { rows: 1 }, initialization: () => ({ sum: 0, seen: [] }) }, { update });
  const assigns = (scope) => {
    scope.sum += 1;
  };
  await rejection(run(counting(assigns)), "RunError", "update", '"sum"');
  const pushes = ({ seen, i }) => {
    seen.push(i);
  };
  assert.equal((await variablesOf(counting(pushes))).seen, [0, 1, 2]);
});

test("a script that adds to a name it never set fails, and does not give NaN", async () => {
  const code = "for (const { n } of table) total += n\noutput = { total }";
  await rejection(run(apply({ type: "script", code })), "RunError", "total is not defined");
  assert.equal((await report(apply({ type: "script", code: `total = 0; ${code}` }))).outputs.out, [
    { total: 3 },
  ]);
});

test("the key of an object is no use of a variable of that name", async () => {
  const workflow = loop({ initialization: () => ({ i: 0, new: 1 }) }, { input: "body" });
  workflow.operators.body = {
    type: "map",
    input: "start",
    columns: { v: "({ new: 2, i, [i]: 3 }).new + i" },
  };
  assert.equal((await report(workflow)).outputs.end.at(-1), { n: 2, v: 4 });
});

test("once a run is over, no snippet is called for the rest of a batch", async () => {
  const calls = [];
  const column =
    (name) =>
    async ({ row }) => {
      calls.push(name + row.n);
      execution.cancel();
      await execution.result.catch(() => {});
    };
  const columns = { a: column("a"), b: column("b") };
  let execution = start(apply({ type: "map", columns }));
  await rejection(execution.result, "AbortError");
  await sleep(5);
  execution = start(js({ one: { type: "range", count: 1 }, out: { type: "map", input: "one", columns } }));
  await rejection(execution.result, "AbortError");
  await sleep(5);
  assert.equal(calls, ["a0", "a0"]);
});

test("the variables seen at a pause do not change when the run goes on", async () => {
  const execution = start(loop({ initialization: "i = 0; seen = []" }, { update: "seen.push(i++)" }), {
    paused: true,
  });
  await execution.step();
  const variables = await execution.variables();
  execution.resume();
  await execution.result;
  assert.equal(variables, { start: { i: 1, seen: [0] } });
});

test("a large batch gives what small ones do, however a function uses its row", async () => {
  const twice = (row) => row.n * 2;
  const columns = {
    text: "row.n * 2 + row['__proto__'] - i",
    named: ({ row, i }) => row.n * 2 - i,
    passed: ({ row }) => twice(row),
    renamed: ({ row: { n } }) => n * 2,
    rest: ({ i, ...scope }) => scope.row.n * 2 - i,
    inDefault: ({ row, n = twice(row) }) => n,
    later: ({ row }) => (row.n < 4500 ? row.n * 2 : Promise.resolve(row.n * 2)),
  };
  const { outputs } = await run(
    js({
      numbers: { type: "range", count: 5000 },
      start: { type: "loopStart", input: "numbers", each: { times: 1 } },
      odd: { type: "map", input: "start", columns: { ["__proto__"]: "0" } },
      body: { type: "map", input: "odd", columns },
      end: { type: "loopEnd", input: "body" },
    }),
  );
  const expected = Array.from({ length: 5000 }, (_, n) => n * 2);
  for (const name of Object.keys(columns)) assert.equal([...outputs.end.getChild(name)], expected, name);
  const misspelt = js({
    numbers: { type: "range", count: 5000 },
    out: { type: "filter", input: "numbers", where: ({ row }) => row.nn },
  });
  await rejection(run(misspelt), "RunError", '"nn"');
});

test("a row behaves as a plain object, in a small batch and in a large one", async () => {
  for (const count of [1, 5000]) {
    const uses = {
      changed: ({ row }) => (row.list.push(2), (row.n = 7), JSON.stringify(row)),
      logged: ({ row }) => inspect(row),
      plain: ({ row }) => isDeepStrictEqual(row, { n: row.n, list: [1] }) && row instanceof Object,
      has: ({ row }) => [delete row.list, "list" in row, "n" in row].join(),
    };
    const { rows } = await range(count)
      .map({ list: () => [1] })
      .map(uses)
      .run();
    assert.equal(rows[0], {
      n: 0,
      list: [1],
      changed: '{"n":7,"list":[1,2]}',
      logged: "{ n: 0, list: [ 1 ] }",
      plain: true,
      has: "true,false,true",
    });
  }
});

test("each call keeps a row and a scope of its own, in a small batch and in a large one", async () => {
  for (const count of [3, 5000]) {
    const scopes = [];
    await range(count)
      .filter((scope) => scopes.push(scope) > 0)
      .run();
    deepStrictEqual(
      scopes.slice(0, 3).map(({ row, attempt }) => [row.n, { ...row }, attempt]),
      [0, 1, 2].map((n) => [n, { n }, 1]),
    );
  }
});

test("a function may count a table's rows by length", async () => {
  assert.equal(await variablesOf(loop({}, { condition: ({ table, i }) => i < table.length })), { i: 3 });
});

test("each column of a map sees the input row", async () => {
  const { outputs } = await report(
    apply({ type: "map", columns: { n: "row.n + 10; // raised", m: "row['n'] // as it was" } }),
  );
  assert.equal(outputs.out.at(-1), { n: 12, m: 2 });
});

test("a script cannot rebind a loop's variable, and must give an output", async () => {
  const workflow = loop({}, { input: "body" });
  workflow.operators.body = {
    type: "script",
    input: "start",
    code: "i = i + 10; const k = i; output = { k }",
  };
  assert.equal((await report(workflow)).outputs.end, [{ k: 10 }, { k: 11 }, { k: 12 }]);
  await rejection(run(apply({ type: "script", code: "result = table" })), "RunError", '"output"');
  await rejection(run(apply({ type: "script", code: () => {} })), "RunError", "must return");
});

test("a loop variable named output or row does not stand in for a snippet's own", async () => {
  const workflow = loop({ initialization: "i = 0; output = 5; row = 6" }, { input: "body" });
  workflow.operators.body = { type: "script", input: "start", code: "let unused" };
  await rejection(run(workflow), "RunError", 'must set "output"');
  workflow.operators.body = { type: "map", input: "start", columns: { m: "({ ...row }).n + output" } };
  assert.equal((await report(workflow)).outputs.end.at(-1), { n: 2, m: 7 });
});

test("saved variables come back with their types", () => {
  const variables = {
    numbers: [1.5, -0, NaN, -Infinity, 2n ** 80n, undefined, null],
    dates: [new Date(5), new Day(0), new Timestamp(1_000_000_001n, null)],
    money: new Decimal(-1050n, 2),
    nested: new Map([[[1], new Set(["a"])]]),
    bytes: new Float64Array([1, 2, 3]).subarray(1),
    record: JSON.parse('{"__proto__": ["array"]}'),
  };
  const table = tableOf([batchFromRows([{ n: 2n ** 60n, "": 1 }])]);
  const { table: restoredTable, ...restored } = restoreVariables(saveVariables({ ...variables, table }));
  assert.equal(restored, variables);
  assert.is(restored.numbers[1], -0);
  assert.is(restored.dates[2].nanoseconds, 1_000_000_001n);
  assert.equal(restoredTable.toArray(), [{ n: 2n ** 60n, "": 1 }]);
  assert.throws(() => saveVariables({ client: [new AbortController()] }), /"client".*AbortController/);
});

test("what is absent stays absent, and what cannot be kept is named", () => {
  const values = {
    some: [{ a: undefined }, {}],
    holes: Object.assign(new Array(3), { 1: 5 }),
    match: /b/.exec("ab"),
  };
  deepStrictEqual(restoreVariables(saveVariables(values)), values);
  assert.throws(() => saveVariables({ tagged: { [Symbol()]: 1 } }), /"tagged".*symbol/);
});

test.run();
