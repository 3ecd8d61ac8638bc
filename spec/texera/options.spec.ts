// What the import's operators and options do beyond what an export can ask of them.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Day, Decimal, run } from "../../lib/index.ts";
import { failureOf } from "./exports.ts";

async function rowsOf(source: object, ...steps: object[]) {
  const operators = [source, ...steps.map((step, at) => ({ input: String(at), ...step }))];
  const { outputs } = await run({ operators: Object.fromEntries(operators.entries()) });
  return JSON.parse(JSON.stringify(outputs[steps.length]!.toArray()));
}

const values = (...rows: object[]) => ({ type: "values", rows });

test("limit's offset runs over several batches", async () => {
  const numbers = { type: "range", count: 131_074 };
  assert.equal(await rowsOf(numbers, { type: "limit", offset: 65_535, count: 2 }), [
    { n: 65_535 },
    { n: 65_536 },
  ]);
  assert.equal(await rowsOf(numbers, { type: "limit", offset: 131_073, count: null }), [{ n: 131_073 }]);
});

test("flatten goes to any depth, in a slice of a table too", async () => {
  const rows = values(
    { a: { b: [{ c: 9 }] } },
    { a: null },
    { a: { b: [{ c: 1 }, null, { c: 3 }] } },
    { a: { b: null } },
  );
  const none = { "a.b1.c": null, "a.b2.c": null, "a.b3.c": null };
  assert.equal(await rowsOf(rows, { type: "limit", offset: 1, count: null }, { type: "flatten" }), [
    none,
    { ...none, "a.b1.c": 1, "a.b3.c": 3 },
    none,
  ]);
});

test("flatten fails where two columns would get one name", async () => {
  const { message } = await failureOf(() => rowsOf(values({ a: [1], a1: 2 }), { type: "flatten" }));
  assert.match(message, 'Two columns would be named "a1"');
});

test("cast takes a named column's type before that of its kind", async () => {
  const rows = values({ a: new Decimal(15n, 1), b: new Decimal(-25n, 1), c: new Day(0) });
  const cast = { type: "cast", columns: { b: "int32" }, every: { decimal: "float" } };
  assert.equal(await rowsOf(rows, cast), [{ a: 1.5, b: -2, c: "1970-01-01" }]);
  const { message } = await failureOf(() => rowsOf(rows, { type: "cast", every: { time: "text" } }));
  assert.match(message, 'not "time"');
});

test("cast does not guess the order of day and month", async () => {
  const cast = { type: "cast", columns: { at: "timestamp" } };
  const rows = values({ at: "03/04/2026" });
  assert.match((await failureOf(() => rowsOf(rows, cast))).message, 'set "dates"');
  assert.equal(await rowsOf(rows, { ...cast, dates: "dmy" }), [{ at: "2026-04-03T00:00:00.000" }]);
});

test("a join leaves out the right keys when the left tells no columns, too", async () => {
  const { outputs } = await run({
    operators: {
      left: values(),
      right: values({ key: 1, size: 2 }),
      it: { type: "join", left: "left", right: "right", on: { id: "key" }, how: "right", rightKeys: false },
    },
  });
  assert.equal(outputs.it!.toArray(), [{ size: 2 }]);
});

test.run();
