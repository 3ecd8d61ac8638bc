// What a workflow takes from its caller and its variables: parameters, properties, inputs and tables.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { tableFromArrays } from "apache-arrow";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadWorkflow } from "../../lib/files/load-workflow.ts";
import {
  Day,
  Decimal,
  defineOperator,
  input,
  outputs,
  range,
  run,
  Timestamp,
  values,
} from "../../lib/index.ts";
import { valueOfType } from "../../lib/operators/value-of-type.ts";
import { toJson } from "../../lib/tables/to-json.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const failure = (promise: Promise<unknown>) =>
  promise.then(
    () => assert.unreachable("it ran"),
    (error) => `${error.name}: ${error.message}`,
  );

test("a value of each type comes back from its JSON, and no other type is converted", () => {
  for (const [type, value, wrong] of [
    ["text", "1", 1],
    ["boolean", false, "false"],
    ["integer", 2n ** 60n, "1"],
    ["int32", -5, 2 ** 31],
    ["float", -Infinity, "0.1"],
    ["decimal", new Decimal(-50n, 3), 1e21],
    ["date", new Day(86_400_000), new Date(1)],
    ["timestamp", new Timestamp(1001n, "UTC"), 5],
    ["timestamp", new Timestamp(1001n, null), "soon"],
    ["binary", new Uint8Array([255]), "a b"],
    ["json", { a: [1, null] }, { a: new Date(0) }],
  ] as const) {
    assert.equal(valueOfType(type, toJson(value)), value);
    assert.throws(() => valueOfType(type, wrong), /^expected .* but received/);
  }
});

test("snippets in both languages read parameters, inside loops and outside, and a loop's variable wins", async () => {
  const flow = range(1)
    .parameters({ rate: { type: "float", default: 1 }, i: { type: "text" } })
    .map({ outside: ({ i }) => i, kind: "type(rate).__name__" })
    .loop({ each: { times: 1 }, body: (one) => one.map({ inside: ({ i, rate }) => i + rate }) });
  assert.equal((await flow.run({ parameters: { i: "x" } })).rows, [
    { n: 0, outside: "x", kind: "float", inside: 1 },
  ]);
});

test("a snippet cannot change a parameter in place", async () => {
  const flow = range(1)
    .parameters({ list: { type: "json", default: [] } })
    .filter((scope) => (scope.list as number[]).push(1));
  assert.match(await failure(flow.run()), "not extensible");
});

test("a parameter's declaration is checked, and so is one that two flows make", async () => {
  const parameters = {
    table: { type: "text" },
    a: { type: "real" },
    b: { type: "date", default: "today" },
    c: 1,
  };
  const message = await failure(
    run({ parameters, operators: { one: { type: "range", count: 1 } } } as never),
  );
  for (const part of [
    '"table" is reserved',
    '"a": "type"',
    '"b": "default": expected a date',
    '"c": it must be',
  ])
    assert.match(message, part);
  const one = range(1);
  const both = outputs({
    a: one.parameters({ n: { type: "text" } }),
    b: one.parameters({ n: { type: "float" } }),
  });
  assert.throws(() => both.build(), /"n" is declared twice/);
});

test("a property is looked up, and validated, at each run of its operator", async () => {
  const firsts = (counts: number[]) =>
    values(counts.map((count) => ({ count }))).loop({
      each: { row: "job" },
      body: (job) => range(3).join(job, { how: "cross" }).limit({ variable: "job.count" }).select(["n"]),
    });
  assert.equal((await firsts([1, 2]).run()).rows, [{ n: 0 }, { n: 0 }, { n: 1 }]);
  assert.match(
    await failure(firsts([1, -2]).run()),
    /^RunError.*iteration 1.*"count".*"job.count" is a number \(-2\)/,
  );
  assert.match(await failure(range({ variable: "n" }).run()), /^WorkflowError.*"n" is no parameter/);
});

test("a join's key and a loop's cap can be variables", async () => {
  const { outputs: tables } = await run(
    {
      parameters: { most: { type: "integer" } },
      operators: {
        rows: {
          type: "values",
          rows: [
            { a: 1, b: 1 },
            { a: 2, b: 1 },
          ],
        },
        keys: { type: "values", rows: [{ name: "a" }, { name: "b" }, { name: "c" }] },
        start: { type: "loopStart", input: "keys", each: { row: "key" } },
        inside: { type: "script", input: "start", tables: { rows: "rows" }, code: ({ rows }) => rows },
        pairs: { type: "join", left: "inside", right: "rows", on: [{ variable: "key.name" }] },
        count: { type: "aggregate", input: "pairs", columns: { pairs: ["count"] } },
        end: {
          type: "loopEnd",
          input: "count",
          maxIterations: { variable: "most" },
          onMaxIterations: "stop",
        },
      },
    } as never,
    { parameters: { most: 2 } },
  );
  assert.equal(tables["end"].toArray(), [{ pairs: 2 }, { pairs: 4 }]);
});

test("code is never taken from a variable, and a column may be named variable", async () => {
  const text = { variable: "text" } as never;
  const one = range(1).parameters({ text: { type: "text", default: "true" } });
  for (const flow of [one.filter(text), one.map({ a: text }), one.script(text)])
    assert.match(await failure(flow.run()), /^WorkflowError.*xpected code/);
  assert.equal((await one.select({ variable: "n" }).run()).rows, [{ variable: 0 }]);
});

test("a path that is given whole may be absolute, and its braces are its own", async () => {
  const folder = temporaryFolder();
  const flow = range(1)
    .parameters({ to: { type: "text" } })
    .write({ variable: "to" });
  await flow.run({ parameters: { to: join(folder, "{to}.csv") } });
  assert.equal(readdirSync(folder), ["{to}.csv"]);
});

test("an input takes rows, tables and iterables of either", async () => {
  const rows = Array.from({ length: 40 }, (_, n) => ({ n }));
  const table = tableFromArrays({ n: Int32Array.from(rows, ({ n }) => n) });
  function* reused() {
    const row = { n: 0 };
    for (; row.n < 40; row.n++) yield row;
  }
  async function* mixed() {
    yield* [rows[0], rows.slice(1, 5), table.slice(5, 39), rows[39]];
  }
  for (const given of [rows, table, table.batches, new Set(rows), reused(), mixed()])
    assert.equal((await input("a").run({ inputs: { a: given } })).rows, rows);
  assert.equal((await values(table).run()).rows, rows);
  assert.match(
    await failure(input("a").run({ inputs: { a: "a.csv", b: [] } as never })),
    /unknown input "b".*received text/s,
  );
});

test("an endless input is pulled only as needed, and closed", async () => {
  let [pulled, closed] = [0, false];
  async function* endless() {
    try {
      for (;;) yield { n: pulled++ };
    } finally {
      closed = true;
    }
  }
  assert.is(
    (
      await input("a")
        .limit(3)
        .run({ inputs: { a: endless() } })
    ).rows.length,
    3,
  );
  assert.ok(closed && pulled < 1000, `${pulled} rows were pulled`);
});

test("1.0 in a workflow file's values is a float, at any depth", async () => {
  const rows = `[{ "a": 1.0, "b": 1, "c": { "d": [2e0, 3], "e": 1 } }, { "a": 2, "b": 2, "c": null }]`;
  const folder = temporaryFolder({
    "w.json": `{ "operators": { "rows": { "type": "values", "rows": ${rows} } } }`,
  });
  const { workflow } = await loadWorkflow(join(folder, "w.json"));
  const { fields } = (await run(workflow as never)).outputs["rows"].schema;
  assert.equal(fields.map(String), ["a: Float64", "b: Int32", "c: Struct<{d:List<Float64>, e:Int32}>"]);
});

test("a custom operator keeps a type that a newer built-in has too", async () => {
  for (const type of ["sql", "files", "input", "ask", "failures"]) {
    const custom = defineOperator({ type, ports: {}, open: () => ({ finish: () => ({ type }) }) });
    const result = await run({ operators: { a: { type } } }, { operators: [custom] });
    assert.equal(result.outputs["a"].toArray(), [{ type }]);
  }
});

test.run();
