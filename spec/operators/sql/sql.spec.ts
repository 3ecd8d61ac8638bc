import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { realClock } from "../../../actors/clock.ts";
import { check, run } from "../../../lib/index.ts";
import { launch } from "../../../lib/execution/execution.ts";
import { js, rejection, report } from "../../support/report.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

const SALES = [
  { city: "Oslo", year: 2025, n: 1 },
  { city: "Oslo", year: 2026, n: 5 },
  { city: "Rome", year: 2026, n: 2 },
];
const ENDLESS = "select count(*) from range(1000000000000000)";
const sales = { type: "values", rows: SALES };
const over = (query, more = {}) => js({ sales, end: { type: "sql", input: "sales", query, ...more } });
const rowsOf = async (workflow, options) => (await report(workflow, options)).outputs.end;

function inLoop(each, operator, start = {}) {
  return js({
    sales,
    cities: { type: "values", rows: [{ city: "Oslo" }] },
    start: { type: "loopStart", input: "sales", each, ...start },
    query: { type: "sql", input: "start", ...operator },
    end: { type: "loopEnd", input: "query", schema: "merge" },
  });
}

test("it has windows, medians and anti-joins, on one thread or all", async () => {
  const query =
    "select city, sum(n) over (order by year, city) as total, median(n) over () as middle from input";
  for (const parallel of [false, true]) {
    assert.equal(await rowsOf(over(`${query} order by total`, { parallel })), [
      { city: "Oslo", total: 1, middle: 2 },
      { city: "Oslo", total: 6, middle: 2 },
      { city: "Rome", total: 8, middle: 2 },
    ]);
  }
  const anti = { query: "from input anti join known using (city)", tables: { known: "cities" } };
  assert.equal(await rowsOf(inLoop({ rows: 2 }, anti)), [SALES[2]]);
});

test("a pivot finds its columns anew in each iteration", async () => {
  assert.equal(await rowsOf(inLoop({ group: ["city"] }, { query: "pivot input on year using sum(n)" })), [
    { city: "Oslo", 2025: 1, 2026: 5 },
    { city: "Rome", 2025: null, 2026: 2 },
  ]);
});

test("variables and parameters are bound, and text stays text", async () => {
  const query = "select $i as i, $key.city as city, $note as note, '$none' as plain from input limit 1";
  const note = "'); drop table input; --";
  const workflow = { ...inLoop({ group: ["city"] }, { query }), parameters: { note: { type: "text" } } };
  assert.equal(await rowsOf(workflow, { parameters: { note } }), [
    { i: 0, city: "Oslo", note, plain: "$none" },
    { i: 1, city: "Rome", note, plain: "$none" },
  ]);
  await rejection(run(over("select $rate")), "RunError", "$rate", "no such variable");
});

test("a table is loaded once while it does not change, for all lanes, and dropped when it has", async () => {
  const query = "select list(table_name order by table_name) as loaded from duckdb_tables()";
  const loaded = async (...loop) => (await rowsOf(inLoop(...loop))).map((row) => row.loaded.join());
  for (const start of [{}, { concurrency: 3 }])
    assert.equal(await loaded({ times: 6 }, { query }, start), Array(6).fill("loaded_1"));
  assert.equal(
    await loaded({ rows: 1 }, { query, tables: { known: "cities" } }),
    [2, 3, 4].map((n) => `loaded_1,loaded_${n}`),
  );
});

test("a table's columns may change between iterations", async () => {
  const workflow = inLoop(
    { rows: 1 },
    { query: "select typeof(columns(*)) as type from input", input: "made" },
  );
  workflow.operators.made = {
    type: "script",
    input: "start",
    code: "output = [{ a: 1 }, { b: 'x' }, { c: true }][i]",
  };
  assert.equal(
    (await rowsOf(workflow)).map(({ type }) => type),
    ["INTEGER", "VARCHAR", "BOOLEAN"],
  );
});

test("no rows keep their columns, and an input that tells none says so", async () => {
  const { outputs } = await run(over("select city, [n] as all from input where false"));
  assert.equal(outputs.end.schema.fields.map(String), ["city: Utf8", "all: List<Int32>"]);
  const blank = (query) =>
    js({ none: { type: "values", rows: [] }, end: { type: "sql", input: "none", query } });
  assert.equal(await rowsOf(blank("select count(*) as n from input")), [{ n: 0 }]);
  assert.is((await run(blank("from input"))).outputs.end.numCols, 0);
  await rejection(run(blank("select city from input")), "RunError", '"input" has no columns');
});

test("check refuses what does not parse, and all but one query", async () => {
  await check(over("/* any */ (with a as (from elsewhere) select $x from a); -- done"));
  await check(over(`select $n, $n, '$N', $$ $N $$ as "$N" -- $N`));
  for (const [query, message] of [
    ["select $n / $N", "cannot tell $n from $N"],
    ["selec 1", 'syntax error at or near "selec"'],
    ["select 1; select 2", "2 statements"],
    [" -- nothing", "no statement"],
    ["drop view input", "change nothing"],
    ["set threads = 4", "change nothing"],
  ])
    await rejection(check(over(query)), "WorkflowError", '"end"', message);
  await rejection(run(over("with a as (select 1) delete from loaded_1")), "RunError", "change nothing");
});

test("it opens no file and no address", async () => {
  let requests = 0;
  const server = createServer((_, response) => response.end(`a\n${++requests}\n`)).listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    for (const place of [
      join(temporaryFolder({ "a.csv": "a\n1\n" }), "a.csv"),
      `http://127.0.0.1:${server.address().port}/a.csv`,
    ])
      await rejection(run(over(`from read_csv('${place}')`)), "RunError", "disabled by configuration");
    assert.is(requests, 0);
  } finally {
    server.close();
  }
  const settings = "select value from duckdb_settings() where name like 'auto%known_extensions'";
  assert.equal(await rowsOf(over(settings)), [{ value: "false" }, { value: "false" }]);
});

test("a timeout interrupts a query, and the next iteration runs", async () => {
  const query = "select count(*) as n from range(case when $i = 1 then 1000000000000000 else 1 end)";
  const workflow = inLoop({ times: 3 }, { query, timeout: "1s" });
  workflow.operators.end.onError = "skip";
  // Time runs out only for the endless query, however long the database takes to start.
  let attempts = 0;
  const after = (milliseconds, callback) =>
    attempts++ === 1 ? realClock.after(milliseconds, callback) : () => {};
  const result = await launch(workflow, {}, { kernel: { clock: { ...realClock, after } } }).result;
  const { outputs, loops } = result.toJSON();
  assert.equal(outputs.end, [{ n: 1 }, { n: 1 }]);
  assert.equal(
    loops.start.failures.map(({ iteration }) => iteration),
    [1],
  );
});

test("a cancel interrupts a query", async () => {
  const signal = AbortSignal.timeout(1000);
  await rejection(run(over(ENDLESS), { signal }), "AbortError");
});

test("threads give the same rows, and a failure there interrupts the other queries", async () => {
  const query = "select $i as i, city, sum(n / 3) as third from input group by city";
  const workflow = inLoop({ times: 4 }, { query }, { concurrency: 2 });
  assert.equal(await rowsOf(workflow, { threads: 2 }), await rowsOf(workflow));
  const failing = `select case when $i = 0 then error('no') else (${ENDLESS} where $i > 0) end`;
  await rejection(
    run(inLoop({ times: 2 }, { query: failing }, { concurrency: 2 }), { threads: 2 }),
    "RunError",
    "no",
  );
});

test("texts that differ only in normalization get a warning, across tables too", async () => {
  const { warnings } = await run(
    js({
      a: { type: "values", rows: [{ city: "Li\u00e8ge" }] },
      b: { type: "values", rows: [{ town: "Lie\u0300ge" }] },
      end: { type: "sql", input: "a", tables: { b: "b" }, query: "from input join b on city = town" },
    }),
  );
  assert.match(warnings[0].message, /two spellings of "Liège" differ only in Unicode normalization/);
});

test.run();
