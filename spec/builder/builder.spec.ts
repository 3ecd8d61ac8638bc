import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { test } from "uvu";
import * as assert from "uvu/assert";
import * as v from "valibot";
import {
  defineOperator,
  files,
  input,
  outputs,
  range,
  read,
  run,
  source,
  text,
  values,
  WorkflowError,
} from "../../lib/index.ts";
import { builtIn } from "../../lib/operators/built-in.ts";
import { texeraOperators } from "../../lib/operators/texera/operators.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const sales = values([
  { shop: "a", price: 1 },
  { shop: "b", price: 2 },
  { shop: "a", price: 4 },
]);

const refused = (build: () => unknown, message: RegExp) =>
  assert.throws(build, (error) => error instanceof WorkflowError && message.test(error.message));

test("it builds the plain workflow that one would have written", () => {
  const flow = text("1\n2").loop({
    initialization: "i = 0",
    output: "table.iloc[i]",
    body: (line) => line.map({ n: "int(row.line)" }).map({ m: "row.n" }, { workers: 2 }),
    update: "i += 1",
    maxIterations: null,
  });
  assert.equal(flow.build(), {
    operators: {
      text: { type: "text", text: "1\n2" },
      loop: { type: "loopStart", input: "text", initialization: "i = 0", output: "table.iloc[i]" },
      map: { type: "map", input: "loop", columns: { n: "int(row.line)" } },
      map2: { type: "map", input: "map", columns: { m: "row.n" }, workers: 2 },
      loopEnd: { type: "loopEnd", input: "map2", update: "i += 1", maxIterations: null },
    },
    outputs: ["loopEnd"],
  });
});

test("every built-in operator has its place in the builder, and runs", async () => {
  const directory = temporaryFolder({ "towns.csv": "shop,town\na,x\nb,y\n" });
  const listed = files("*.csv").files("t*.csv").sql("select name from input");
  const flow = sales
    .union([sales, range(1, { column: "price" }).join(text("b", { column: "shop" }), { how: "cross" })])
    .distinct()
    .loop({
      each: { rows: 2 },
      concurrency: 2,
      body: (pair) => pair.map({ price: ({ row }) => row.price * 10 }),
    })
    .filter(({ row }) => row.price !== 10)
    .join(read<{ shop: string; town: string }>("towns.csv"), { on: "shop" })
    .aggregate({ by: "town", columns: { total: ["sum", "price"], sales: ["count"] } })
    .sort("total")
    .limit(1)
    .select({ place: "town", sales: "sales" })
    .cast({ sales: "int32" })
    .flatten()
    .udf(
      "from pytexera import *\nclass Same(UDFOperatorV2):\n  def process_tuple(self, row, port): yield row",
    )
    .script(({ table, all }) => ({ ...table.get(0)!, of: all.numRows }), { tables: { all: sales } })
    .write("best.csv");
  const asked = input("names")
    .loop({ each: { rows: 1 }, body: (one) => one.filter(() => JSON.parse("{")), onError: "skip" })
    .failures()
    .select(["name"])
    .ask({ ok: "boolean" });
  const types = Object.values(outputs({ flow, listed, asked }).build().operators).map(({ type }) => type);
  // Only an import from Texera writes these.
  assert.equal(
    builtIn
      .filter((each) => !types.includes(each.type) && !texeraOperators.includes(each))
      .map(({ type }) => type),
    [],
  );

  assert.equal((await listed.run({ directory })).rows, [{ name: "towns.csv" }]);
  const given = { inputs: { names: [{ name: "a" }] }, onAsk: () => ({ ok: true }) };
  assert.equal((await asked.run(given)).rows, [{ name: "a", ok: true }]);
  const { rows, table } = await flow.run({ directory });
  assert.equal(rows, [{ place: "y", sales: 2, of: 3 }]);
  assert.is(table.numRows, 1);
  assert.match(readFileSync(join(directory, "best.csv"), "utf8"), /y,2,3/);
});

test("automatic ids keep clear of the user's, and a loop's id names both its ends", () => {
  const flow = sales
    .limit(3)
    .limit(2, { id: "limit" })
    .limit(1, { id: "limit2" })
    .loop({ id: "shop", body: (shop) => shop.loop({ body: (row) => row, endId: "done" }) });
  const ids = ["values", "limit3", "limit", "limit2", "shop", "loop", "done", "shopEnd"];
  assert.equal(Object.keys(flow.build().operators), ids);
  refused(() => sales.limit(1, { id: "x" }).limit(1, { id: "x" }).build(), /two operators .* id "x"/);
});

test("the rows of several outputs print as rows", async () => {
  const { rows } = await outputs({ a: range(1), b: range(0) }).run();
  assert.is(inspect(rows), "{ a: [ { n: 0 } ], b: [] }");
});

test("__proto__ and constructor are ordinary ids and names of outputs", async () => {
  const first = range(2, { id: "__proto__" }).limit(1, { id: "constructor" });
  const { rows } = await outputs({ ["__proto__"]: first, toString: range(1) }).run();
  assert.equal(Object.entries(rows), [
    ["__proto__", [{ n: 0 }]],
    ["toString", [{ n: 0 }]],
  ]);
});

test("a flow can be extended and run again without changing", async () => {
  const before = sales.build();
  assert.is((await sales.limit(1).run()).rows.length, 1);
  assert.is((await sales.run()).rows.length, 3);
  assert.equal(sales.build(), before);
});

test("several outputs share what they have in common, and take their names as ids", async () => {
  const cheap = sales.filter(({ row }) => row.price < 3);
  const result = await outputs({ cheap, first: cheap.limit(1), again: sales.limit(0, { id: "none" }) }).run();
  assert.equal(
    { ...result.rows },
    {
      cheap: [
        { shop: "a", price: 1 },
        { shop: "b", price: 2 },
      ],
      first: [{ shop: "a", price: 1 }],
      again: [],
    },
  );
  assert.equal(Object.keys(result.outputs), ["cheap", "first", "none"]);
  assert.equal(Object.keys(result.operators).toSorted(), ["cheap", "first", "none", "values"]);
  assert.equal(Object.keys(JSON.parse(JSON.stringify(result))), ["outputs", "loops", "operators"]);
});

test("inner loops see outer variables, and results feed back", async () => {
  const { rows, loops } = await range(1)
    .loop({
      id: "outer",
      initialization: ({ table }) => ({ seen: table, step: 1 }),
      output: ({ seen }) => seen,
      body: (seen) =>
        seen.loop({
          each: { times: 2 },
          body: (all) => all.map({ n: ({ row, i, step }) => row.n + i * step }),
        }),
      resultAs: "grown",
      update: ({ grown, step }) => ({ seen: grown, step: step * 2 }),
      condition: ({ step }) => step < 8,
      collect: "last",
    })
    .run();
  assert.equal(
    rows.map(({ n }) => n),
    [0, 1, 2, 3, 4, 5, 6, 7],
  );
  assert.is(loops.outer.variables.step, 8);
});

test("a branch in a body runs although it leads nowhere, and one outside does not", async () => {
  const directory = temporaryFolder();
  sales.write("unused.csv");
  await sales
    .loop({
      each: { group: ["shop"] },
      body(shop) {
        shop.loop({ each: { rows: 1 }, body: (row) => row.write("{key}-{i}.csv") });
        return shop;
      },
    })
    .run({ directory });
  const exist = ["a-0", "a-1", "b-0", "unused"].map((name) => existsSync(join(directory, `${name}.csv`)));
  assert.equal(exist, [true, true, true, false]);
});

test("a body reads a file for each iteration, and a side input runs once", async () => {
  const directory = temporaryFolder({ "a.csv": "n\n1\n", "b.csv": "n\n0\n" });
  const { rows, operators } = await sales
    .loop({
      each: { group: ["shop"] },
      body: (shop) => range(2).join(shop.read<{ n: number }>("{key}.csv"), { on: "n" }),
    })
    .run({ directory });
  assert.equal(rows, [{ n: 1 }, { n: 0 }]);
  assert.equal([operators["range"]!.runs, operators["read"]!.runs], [1, 2]);
});

test("text is Python unless the workflow, the loop or the operator says otherwise", async () => {
  const javascript = { language: "javascript" } as const;
  const mixed = range(2).loop({
    ...javascript,
    condition: "i < table.numRows",
    body: (row) => row.map({ a: "row.n ** 2 if i else -1" }).map({ b: "i ? 1 : 0" }, javascript),
  });
  assert.equal((await mixed.run()).rows, [
    { n: 0, a: -1, b: 0 },
    { n: 1, a: 1, b: 1 },
  ]);
  assert.equal((await range(2).filter("row.n === 1").run(javascript)).rows, [{ n: 1 }]);
});

test("custom operators get their properties, and flows for every kind of port", async () => {
  const report = defineOperator({
    type: "report",
    ports: { input: "list", side: "dependee", more: "dependees" },
    properties: { id: v.string() },
    open: ({ id }, { tables }) => ({
      batch: (batch, port) => ({
        id,
        port,
        rows: batch.numRows,
        sides: [...tables].map(([name, it]) => name + it.numRows).join(),
      }),
    }),
  });
  const one = defineOperator({ type: "one", ports: {}, open: () => ({ finish: () => ({ n: 1 }) }) });
  const inputs = { input: source(one), side: range(4), more: { serial: range(5) } };
  const { rows, operators } = await sales.pipe(report, { id: "mine" }, { inputs }).run();
  assert.equal(rows, [
    { id: "mine", port: 0, rows: 3, sides: "side4,serial5" },
    { id: "mine", port: 1, rows: 1, sides: "side4,serial5" },
  ]);
  assert.is(operators["report"]!.runs, 1);
  refused(() => sales.pipe(one), /"one" has no port/);
  refused(() => sales.pipe({ ...one, ports: { a: "one" } }, {}, { inputs: { a: sales } }), /two flows/);
});

test("a loop that would not match is refused where it is written", () => {
  let escaped = sales;
  sales.loop({ body: (row) => (escaped = row) });
  refused(() => escaped.limit(1), /used after that body/);
  refused(() => escaped.build(), /used after that body/);
  refused(
    () => sales.loop({ body: (outer) => outer.loop({ body: () => outer }) }),
    /must return a flow that comes/,
  );
  refused(() => sales.loop({ body: (() => {}) as never }), /"body" returns must be a flow/);
  refused(() => sales.loop({} as never), /needs a "body"/);
  refused(() => sales.join("sales" as never, {}), /right side of a join must be a flow/);
});

test("a misspelt option is refused by the validation", async () => {
  const error = await sales
    .loop({ body: (row) => row, colect: "last" } as never)
    .run()
    .catch((it) => it);
  assert.match(error.message, 'unknown key "colect"; did you mean "collect"?');
});

test("start gives a run that can be stepped and cancelled", async () => {
  const flow = sales.loop({ id: "sale", body: (sale) => sale });
  const stepped = flow.start({ paused: true });
  await stepped.step("sale");
  assert.equal(await stepped.variables(), { sale: { i: 1 } });
  stepped.resume();
  assert.is((await stepped.result).rows.length, 3);

  const cancelled = flow.start({ paused: true });
  cancelled.cancel();
  assert.is((await cancelled.result.catch((error) => error)).name, "AbortError");
});

test("a chain of 2,000 operators builds and runs", async () => {
  let flow = range(3);
  for (let step = 0; step < 2000; step++) flow = flow.limit(2);
  assert.is((await run(flow.build())).outputs["limit2000"]!.numRows, 2);
});

test.run();
