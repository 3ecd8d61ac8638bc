import { makeVector, Table } from "apache-arrow";
import * as assert from "uvu/assert";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { failure, onCpython, rows, statements, tableFrom } from "./harness.ts";

const { test } = onCpython("pandas");
const MIXED = tableFrom([
  { id: 2n ** 53n + 1n, n: 1, x: 0.5 },
  { id: 5, n: 2, x: 1.5 },
]);
const repeated = (count: number, row: object) => tableFrom(Array.from({ length: count }, () => row));

test("table is a DataFrame itself", async ({ python }) => {
  assert.equal(await python.variables("import pandas\nreal = type(table) is pandas.DataFrame"), {
    real: true,
  });
});

test("an integer beside a float stays an integer, however its row is reached", async ({ python }) => {
  const ways = [
    "table.iloc[0]",
    "table.loc[0]",
    "next(table.iterrows())[1]",
    "table.sort_values('x').iloc[0]",
  ];
  for (const way of ways)
    assert.equal(
      rows(await python.output(`{'text': f"{${way}['id']}"}`, MIXED)),
      [{ text: "9007199254740993" }],
      way,
    );
});

test("pandas' own row-wise work is unharmed", async ({ python }) => {
  const source =
    "import numpy\noutput = table.assign(y=table.apply(lambda r: numpy.sqrt(r).n ** 2 // 0.9, axis=1))[['y']]";
  assert.equal(rows(await python.script(source, MIXED)), [{ y: 1 }, { y: 2 }]);
});

test("arithmetic does not wrap at 32 bits", async ({ python }) => {
  for (const count of [1, 100]) {
    const output = await python.script("output = table * table", repeated(count, { n: 2 ** 30 }));
    assert.equal(rows(output)[0], { n: 2n ** 60n });
  }
});

test("an index that holds data becomes columns, and row numbers do not", async ({ python }) => {
  const table = tableFrom([
    { k: "a", v: 1 },
    { k: "a", v: 2 },
  ]);
  assert.equal(rows(await python.output("table.groupby('k').sum()", table)), [{ k: "a", v: 3 }]);
  assert.equal(rows(await python.output("table[table.v > 1]", table)), [{ k: "a", v: 2 }]);
  assert.equal(rows(await python.output("table[['v']].agg(['max'])", table)), [{ index: "max", v: 2 }]);
  assert.match(
    (await failure(() => python.output("table[['v', 'v']]", table))).message,
    "two columns are named 'v'",
  );
});

test("a column is not taken for a row", async ({ python }) => {
  assert.match((await failure(() => python.output("table['n']", MIXED))).message, "to_frame()");
});

test("a script that changes a side input leaves it whole for the next iteration", async ({ python }) => {
  const code = statements(
    "rates.loc[0, 'n'] += 1\nrates['m'] = 1\noutput = rates[['n']].head(1)",
    "code",
    false,
  );
  const tables = new Map([["rates", MIXED]]);
  await python.host.script(code, tables, []);
  assert.equal(rows(tableOf(await python.host.script(code, tables, []))), [{ n: 2 }]);
});

test("a table without rows can be grouped and sorted by any column", async ({ python }) => {
  const source =
    "output = {'groups': len(table.sort_values('a').groupby('b').size()), 'rows': len(table[['c']])}";
  assert.equal(rows(await python.script(source, tableOf([]))), [{ groups: 0, rows: 0 }]);
});

const SALES = tableFrom([
  { shop: "a", item: "p", n: 1 },
  { shop: "a", item: "q", n: 2 },
  { shop: "b", item: "p", n: 4 },
]);

test("a Series by key is a table with its keys, and a pivot table's row is still a row", async ({
  python,
}) => {
  const given = async (source: string) => rows(await python.output(source, SALES));
  assert.equal(await given("table.groupby('shop').n.sum()"), [
    { shop: "a", n: 3 },
    { shop: "b", n: 4 },
  ]);
  assert.equal((await given("table.shop.value_counts()"))[0], { shop: "a", count: 2 });
  assert.equal((await given("table.groupby(['shop', 'item']).size()"))[1], {
    shop: "a",
    item: "q",
    value: 1,
  });
  const wide = "table.pivot(index='shop', columns='item', values='n')";
  for (const way of [`${wide}.iloc[0]`, `${wide}.loc['a']`, `next(${wide}.iterrows())[1]`])
    assert.equal(await given(way), [{ p: 1, q: 2 }], way);
  assert.equal(await given("table[['n']].sum()"), [{ n: 7 }]);
});

test("labels on several levels are all kept", async ({ python }) => {
  const sums = await python.output("table.groupby('shop').agg({'n': ['sum', 'max']})", SALES);
  assert.equal(rows(sums)[0], { shop: "a", n_sum: 3, n_max: 2 });
  const stacked = await python.script("import pandas\noutput = pandas.concat({'old': table[['n']]})", SALES);
  assert.equal(rows(stacked)[0], { level_0: "old", n: 1 });
});

test("a missing text is None in records, and in a row of text only", async ({ python }) => {
  const table = tableFrom([{ s: "a" }, { s: null }]);
  for (const source of ["table.to_dict('records')", "[row.to_dict() for _, row in table.iterrows()]"])
    assert.equal(rows(await python.output(source, table)), [{ s: "a" }, { s: null }], source);
  assert.equal(await python.variables("table.to_dict()\nkind = str(table.s.dtype)", table), { kind: "str" });
});

test("pandas' gaps leave as nulls, by whatever way, and Python's own NaN stays in a map", async ({
  python,
}) => {
  for (const length of [3, 70]) {
    const table = tableFrom(Array.from({ length }, (_, n) => ({ n })));
    for (const output of [
      "gaps",
      "gaps.to_dict('records')",
      "gaps.iloc[0]",
      "{**gaps.iloc[0]}",
      "{'step': gaps.step[0]}",
      "{'step': float(gaps.step.head(1).mean())}",
      "[{'step': step} for step in gaps.step]",
      "[row._asdict() for row in gaps.itertuples()]",
    ]) {
      const source = `gaps = table.assign(step=table.n.diff())\noutput = ${output}`;
      assert.is(rows(await python.script(source, table))[0]!["step"], null, output);
    }
  }
  assert.ok(Number.isNaN((await python.cells("float('nan')"))[0]));
});

test("single floats stay single beside NaN", async ({ python }) => {
  const table = new Table({ x: makeVector(Float32Array.of(1, NaN)) });
  assert.is(String((await python.output("table", table)).schema.fields[0]?.type), "Float32");
});

test("a value that no column holds comes with what to write instead", async ({ python }) => {
  const source = "import pandas\noutput = table.assign(wait=pandas.Timedelta(days=1))";
  assert.match((await failure(() => python.script(source))).message, /'wait'.*Timedelta.*total_seconds/);
});

test("numpy's values are read as plain ones", async ({ python }) => {
  const source =
    "import numpy\ntotal = table.n.sum()\nmean = numpy.float32(0.5)\ngrid = numpy.eye(1)\nby = table.groupby('n').x.sum()";
  assert.equal(await python.variables(source, MIXED), {
    total: 3,
    mean: 0.5,
    grid: [[1]],
    by: new Map([
      [1, 0.5],
      [2, 1.5],
    ]),
  });
});

test.run();
