import * as arrow from "apache-arrow";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { ColumnMatcher } from "../../lib/tables/column-matcher.ts";
import { typeKey } from "../../lib/tables/column-types.ts";
import { conform, emptyBatch } from "../../lib/tables/conform.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { schemaOf } from "../../lib/tables/schema-of.ts";
import { Day, Decimal, Timestamp } from "../../lib/tables/value.ts";
import { same } from "./arbitraries.ts";

function match(rule, ...batches) {
  const matcher = new ColumnMatcher(rule);
  for (const batch of batches) matcher.add(batch);
  const schema = matcher.schema!;
  return { schema, rows: rowsOf(batches.map((batch) => conform(batch, schema))) };
}

const typed = (x, type?) => batchFromRows([{ x }], type && schemaOf(["x"], [type]));

test("types widen, in either order, where no value changes", () => {
  const widenings: [arrow.RecordBatch, arrow.RecordBatch, string, unknown[]][] = [
    [typed(null), typed("a"), "Utf8", [null, "a"]],
    [typed(null, new arrow.Utf8()), typed(1), "Int32", [null, 1]],
    [typed(1), typed(2 ** 40), "Int64", [1, 2 ** 40]],
    [typed(2 ** 53 - 1), typed(0.5), "Float64", [2 ** 53 - 1, 0.5]],
    [typed(-1, new arrow.Int8()), typed(255, new arrow.Uint8()), "Int32", [-1, 255]],
    [typed(0.5, new arrow.Float32()), typed(0.1), "Float64", [0.5, 0.1]],
    [typed(1), typed(2n ** 63n), "Uint64", [1, 2n ** 63n]],
    [typed(-1), typed(2n ** 63n), "Decimal128(38, 0)", [new Decimal(-1n, 0), new Decimal(2n ** 63n, 0)]],
    [
      typed(new Decimal(15n, 1)),
      typed(new Decimal(1n, 2)),
      "Decimal128(38, 2)",
      [new Decimal(150n, 2), new Decimal(1n, 2)],
    ],
    [
      typed(new Date(1)),
      typed(new Timestamp(1n, "Asia/Tokyo")),
      "Timestamp<NANOSECOND, UTC>",
      [new Timestamp(1_000_000n, "UTC"), new Timestamp(1n, "UTC")],
    ],
    [typed([1]), typed([0.5]), "List<Float64>", [[1], [0.5]]],
    [typed([]), typed(["a"]), "List<Utf8>", [[], ["a"]]],
    [typed({ a: null }), typed({ a: 1 }), 'Struct<"a": Int32>', [{ a: null }, { a: 1 }]],
    [typed(new Map([["a", 1]])), typed(new Map([["b", 0.5]])), "Map<Utf8, Float64>", [{ a: 1 }, { b: 0.5 }]],
  ];
  for (const [a, b, type, values] of widenings) {
    for (const [batches, expected] of [
      [[a, b], values],
      [[b, a], values.toReversed()],
    ]) {
      const { schema, rows } = match("strict", ...batches!);
      assert.is(typeKey(schema.fields[0]!.type), type);
      same(
        rows.map((row) => row.x),
        expected,
      );
    }
  }
});

test("other differences name the column and both sides", () => {
  const conflicts: [unknown[], RegExp][] = [
    [[1, "a"], /"x" holds integers in earlier rows and text in these/],
    [[true, 1], /booleans .* integers/],
    [[2 ** 40, 2n ** 53n + 1n, 2 ** 40, 0.5], /integers .* floats .* round/],
    [[0.5, 2n ** 53n + 1n], /floats .* integers .* round/],
    [[[2n ** 60n], [NaN]], /lists of integers .* lists of floats/],
    [[new Decimal(1n, 1), 0.5], /decimals .* floats/],
    [[new Day(0), new Date(0)], /dates .* timestamps/],
    [[new Timestamp(0n, null), new Date(0)], /without a time zone .* with a time zone/],
    [[new Date("9999-01-01"), new Timestamp(1n, "UTC")], /years outside/],
    [[{ a: 1 }, { b: new Day(0) }], /"a": integers.*"b": dates.*json cannot hold dates/],
  ];
  for (const [values, message] of conflicts) {
    assert.throws(
      () => match("strict", ...values.map((x) => typed(x))),
      (error) => error.column === "x" && message.test(error.message),
      String(message),
    );
  }
});

test("columns match by name, and only merge fills the gaps", () => {
  const [both, swapped, one] = [{ a: 1, b: 2 }, { b: 3, a: 4 }, { a: 5 }].map((row) => batchFromRows([row]));
  same(match("strict", both, swapped).rows.map(Object.values), [
    [1, 2],
    [4, 3],
  ]);
  assert.throws(() => match("strict", both, one), /Column "b" is missing/);
  assert.throws(() => match("strict", one, both), /Column "b" is new/);
  same(
    match("merge", one, both, one).rows.map((row) => row.b),
    [null, 2, null],
  );
});

test("batches without rows never conflict, and tell the columns only until rows come", () => {
  const empty = emptyBatch(batchFromRows([{ x: "a", y: 1 }]).schema);
  same(match("strict", batchFromRows([]), empty).schema.names, ["x", "y"]);
  same(match("strict", empty, typed(1), empty).rows, [{ x: 1 }]);
});

test("a batch that fits is not copied", () => {
  const batch = typed(1);
  assert.is(conform(batch, match("strict", batch, typed(2)).schema), batch);
});

test.run();
