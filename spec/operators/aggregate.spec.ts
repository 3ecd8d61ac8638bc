import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { aggregate } from "../../lib/operators/aggregate.ts";
import { Day, Decimal } from "../../lib/tables/value.ts";
import { check, columnBatch, same, sizes } from "../tables/arbitraries.ts";
import {
  batchesOf,
  drive,
  numberKey,
  parse,
  problems,
  rowsWith,
  textKey,
  withoutRows,
} from "./relational.ts";

const columns = {
  rows: ["count"],
  count: ["count", "x"],
  sum: ["sum", "x"],
  mean: ["mean", "x"],
  min: ["min", "x"],
  max: ["max", "x"],
  concat: ["concat", "x"],
};
const apply = (name, ...runs) =>
  drive(aggregate, { columns: { y: [name, "x"] } }, runs.map(columnBatch)).get(0)!.y;

test("it agrees with a direct computation, however the rows are batched", () => {
  const x = fc.oneof(
    fc.constant(null),
    fc.integer(),
    fc.integer().map((n) => n / 7),
  );
  check(
    fc.property(rowsWith({ a: numberKey, b: textKey, x }), sizes, (rows, runs) => {
      const keyOf = (row) => JSON.stringify([String(row.a), row.b]);
      const expected = [...new Set(rows.map(keyOf))].map((key) => {
        const group = rows.filter((row) => keyOf(row) === key);
        const xs = group.map((row) => row.x).filter((cell) => cell !== null) as number[];
        const sum = xs.reduce((total, cell) => total + cell, 0);
        const values = {
          sum,
          mean: sum / xs.length,
          min: Math.min(...xs),
          max: Math.max(...xs),
          concat: xs.join(),
        };
        const known = Object.entries(values).map(([name, value]) => [name, xs.length > 0 ? value : null]);
        return {
          a: group[0]!.a,
          b: group[0]!.b,
          rows: group.length,
          count: xs.length,
          ...Object.fromEntries(known),
        };
      });
      same(drive(aggregate, { by: ["a", "b"], columns }, batchesOf(rows, runs)).toArray(), expected);
    }),
    300,
  );
});

test("sums of integers and decimals are exact", () => {
  same(apply("sum", [2 ** 31 - 1, 2 ** 31 - 1]), 2 ** 32 - 2);
  same(apply("sum", [2 ** 53 - 1], [2]), 2n ** 53n + 1n);
  same(apply("sum", [2n ** 63n - 1n, 2n ** 63n - 1n, 2n ** 63n - 1n]), new Decimal(3n * (2n ** 63n - 1n), 0));
  same(apply("sum", [2n ** 60n + 1n, -(2n ** 60n)]), 1);
  same(apply("sum", [new Decimal(1n, 1)], [new Decimal(20n, 2)], [1]), new Decimal(130n, 2));
  same(apply("sum", [true, false, true]), 2);
  same(apply("mean", [new Decimal(1n, 0), new Decimal(2n, 0)]), 1.5);
});

test("min and max keep the type, and NaN is the greatest number", () => {
  same(apply("min", [new Day(86_400_000), null], [new Day(0)]), new Day(0));
  same(apply("max", [2n ** 60n, 2n ** 60n + 1n]), 2n ** 60n + 1n);
  same(apply("max", ["b", "ab"]), "b");
  same([apply("min", [NaN, 1, NaN]), apply("max", [1, NaN, 2])], [1, NaN]);
});

test("without keys, no rows give one row", () => {
  const row = { rows: 0, count: 0, sum: null, mean: null, min: null, max: null, concat: null };
  for (const batches of [[], [withoutRows({ other: 1 })]])
    same(drive(aggregate, { columns }, batches).toArray(), [row]);
});

test("with keys, no rows give the columns alone", () => {
  const table = drive(aggregate, { by: "k", columns: { top: ["max", "x"] } }, [
    withoutRows({ k: "a", x: 0.5 }),
  ]);
  same([table.numRows, table.schema.fields.map(String)], [0, ["k: Utf8", "top: Float64"]]);
});

test("a column that a function cannot use is named", () => {
  assert.throws(() => apply("sum", ["1"]), /Column "x": sum needs numbers, but it holds text/);
  assert.throws(() => apply("min", [1], ["a"]), /Column "x": it holds integers in earlier rows and text/);
  assert.throws(() => drive(aggregate, { columns }, batchesOf([{ y: 1 }])), /no column "x"/);
});

test("bad properties are refused", () => {
  assert.throws(() => parse(aggregate, { columns: { a: ["avg", "x"] } }), /one of count, sum, mean/);
  assert.throws(() => parse(aggregate, { columns: { a: ["sum"] } }), /\[function, column\]/);
  assert.match(problems(aggregate, { by: ["a"], columns: { a: ["count"] } }), 'two columns named "a"');
  assert.match(problems(aggregate, {}), "It needs");
});

test.run();
