import * as arrow from "apache-arrow";
import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Opaque } from "../../lib/tables/opaque.ts";
import { cellsOf } from "../../lib/tables/cell-reader.ts";
import { ColumnError } from "../../lib/tables/column-error.ts";
import { columnOf } from "../../lib/tables/column-of.ts";
import { mapOf, typeKey } from "../../lib/tables/column-types.ts";
import { Day, Decimal, Timestamp } from "../../lib/tables/value.ts";
import { cells, check, same } from "./arbitraries.ts";

const typeOf = (values, hint?) => typeKey(columnOf(values, hint).type);

test("every kind of value reads back as it was written", () => {
  check(
    fc.property(cells, (values) => same(cellsOf(columnOf(values)), values)),
    600,
  );
});

test("any part of a column keeps the whole column's type when hinted", () => {
  check(
    fc.property(cells, fc.nat(3), (values, length) => {
      const { type } = columnOf(values);
      const part = columnOf(values.slice(0, length), type);
      same(typeKey(part.type), typeKey(type));
      same(cellsOf(part), values.slice(0, length));
    }),
    400,
  );
});

test("a hint never changes a value", () => {
  const hints = [
    new arrow.Int8(),
    new arrow.Uint32(),
    new arrow.Int64(),
    new arrow.Float16(),
    new arrow.Float32(),
    new arrow.Float64(),
    new arrow.Utf8(),
    new arrow.Bool(),
    new arrow.DateDay(),
    new arrow.TimestampSecond(),
    new arrow.FixedSizeBinary(2),
    new arrow.FixedSizeList(2, new arrow.Field("item", new arrow.Int8(), true)),
  ];
  check(
    fc.property(cells, fc.constantFrom(...hints), (values, hint) =>
      same(cellsOf(columnOf(values, hint)), values),
    ),
    500,
  );
});

test("it infers the narrowest usual type", () => {
  const inferred: [unknown[], string][] = [
    [[undefined, null], "Null"],
    [[1, -(2 ** 31), 5n], "Int32"],
    [[1, 2 ** 31], "Int64"],
    [[2n ** 63n, 0], "Uint64"],
    [[2n ** 63n, -1], "Decimal128(38, 0)"],
    [[1, 0.5], "Float64"],
    [[1e300], "Float64"],
    [["a", "a"], "Utf8"],
    [[new Day(0)], "Date32<DAY>"],
    [[new Date(1)], "Timestamp<MILLISECOND, UTC>"],
    [[new Timestamp(1000n, null)], "Timestamp<MICROSECOND>"],
    [[new Decimal(15n, 1), new Decimal(1n, 3), 2], "Decimal128(38, 3)"],
    [[new Float64Array([0.5])], "List<Float64>"],
    [
      [
        { a: 1, b: null },
        { a: null, b: "" },
      ],
      'Struct<"a": Int32, "b": Utf8>',
    ],
    [[{ a: 1 }, { b: "" }], "Json"],
    [[[1], ["a"]], "Json"],
    [[[1], {}, "a"], "Json"],
    [[new Map([[1, "a"]])], "Map<Int32, Utf8>"],
  ];
  for (const [values, type] of inferred) assert.is(typeOf(values), type);
});

test("a hint gives way to values that do not fit it", () => {
  assert.is(typeOf([127], new arrow.Int8()), "Int8");
  assert.is(typeOf([128], new arrow.Int8()), "Int32");
  assert.is(typeOf([1], new arrow.Float64()), "Float64");
  assert.is(typeOf([0.1], new arrow.Float32()), "Float64");
  assert.is(typeOf([2n ** 60n], new arrow.Float64()), "Int64");
  assert.is(typeOf([new Decimal(1000n, 2)], new arrow.Decimal(2, 3)), "Decimal128(38, 2)");
  assert.is(typeOf(["a"], new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32())), "Utf8");
});

test("maps come back as maps under their hint", () => {
  const byText = mapOf(new arrow.Utf8(), new arrow.Int8());
  assert.is(typeOf([{ a: 1 }, {}], byText), "Map<Utf8, Int8>");
  same(cellsOf(columnOf([{ a: 1 }, {}], byText)), [{ a: 1 }, {}]);
  same(cellsOf(columnOf([{ a: 1, b: "x" }], byText)), [{ a: 1, b: "x" }]);
  const byNumber = columnOf([new Map([[1, "a"]])]);
  same(cellsOf(byNumber), [[{ key: 1, value: "a" }]]);
  assert.is(typeOf(cellsOf(byNumber), byNumber.type), "Map<Int32, Utf8>");
});

test("what cannot be kept is refused", () => {
  const cycle: Record<string, unknown> = {};
  cycle.parts = [cycle, cycle];
  const refused: [unknown[], RegExp][] = [
    [["1", 1], /text \("1"\) and a number \(1\)/],
    [[1, true], /a number \(1\) and a boolean/],
    [[2n ** 53n + 1n, 0.5], /9007199254740993.*0\.5.*rounding/],
    [[new Decimal(1n, 1), 0.5], /a decimal \(0\.1\)/],
    [[10n ** 80n], /81 digits/],
    [[() => 1], /a function/],
    [[new Opaque("a Python socket")], /a Python socket/],
    [[new Set()], /a Set/],
    [[Promise.resolve()], /a Promise/],
    [[new Date(NaN)], /invalid Date/],
    [[new Day(1)], /midnight/],
    [[new Day(0), new Date(0)], /a date .* and a timestamp/],
    [[new Timestamp(0n, null), new Date(0)], /with and without a time zone/],
    [[new Timestamp(1n, "UTC"), new Date("9999-01-01")], /years outside/],
    [["a\ud800"], /surrogate/],
    [[[NaN], {}], /a list and an object/],
    [[cycle], /contains itself/],
  ];
  for (const [values, message] of refused) {
    assert.throws(
      () => columnOf(values),
      (error) => error instanceof ColumnError && message.test(error.message),
      String(message),
    );
  }
});

test("a timestamp that was moved keeps its new time and its nanoseconds", () => {
  const moved = new Timestamp(7n, null);
  moved.setUTCSeconds(1);
  same(cellsOf(columnOf([moved])), [new Timestamp(1_000_000_007n, null)]);
});

test("text keeps a leading byte order mark", () => {
  same(cellsOf(columnOf(["\ufeffa"])), ["\ufeffa"]);
});

test.run();
