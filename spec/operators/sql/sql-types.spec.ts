import { deepStrictEqual } from "node:assert";
import * as arrow from "apache-arrow";
import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { buildData } from "../../../lib/files/build-data.ts";
import { databasesOf } from "../../../lib/operators/sql/database.ts";
import { batchOf } from "../../../lib/tables/batch-of.ts";
import { cellsOf } from "../../../lib/tables/cell-reader.ts";
import { dataOf, nullsWhere } from "../../../lib/tables/column-layout.ts";
import { listOf, mapOf, plainType, structOf, typeKey } from "../../../lib/tables/column-types.ts";
import { jsonColumn } from "../../../lib/tables/json-column.ts";
import { rowsOf } from "../../../lib/tables/row-reader.ts";
import { schemaOf } from "../../../lib/tables/schema-of.ts";
import { sliceBatch } from "../../../lib/tables/slice-batch.ts";
import { tableOf } from "../../../lib/tables/table-of.ts";
import { toJson } from "../../../lib/tables/to-json.ts";
import { rejects } from "../../files/files.ts";

const { signal } = new AbortController();
const database = databasesOf(signal).with(false);
test.after(() => database.close());

function query(text, batches, variables = {}) {
  const context = { id: text, signal, warn() {}, variables: () => variables };
  return database.run({ query: text, tables: new Map([["input", tableOf(batches)]]), context });
}

const batchWith = (data) => batchOf(schemaOf(["c"], [data.type]), [data], data.length);
const between = (min, max) => fc.bigInt({ min, max });
const signed = (bits) => between(-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1) - 1n);
const unsigned = (bits) => between(0n, 2n ** BigInt(bits) - 1n);
const digits = (count) => between(1n - 10n ** BigInt(count), 10n ** BigInt(count) - 1n);
const { SECOND, MILLISECOND, MICROSECOND, NANOSECOND } = arrow.TimeUnit;
const UNITS = [SECOND, MILLISECOND, MICROSECOND, NANOSECOND];

/** Each type with its values as Arrow stores them. */
const LEAVES = [
  [new arrow.Null(), fc.constant(null)],
  [new arrow.Bool(), fc.boolean()],
  ...[8, 16, 32].map((bits) => [new arrow.Int(true, bits), signed(bits).map(Number)]),
  ...[8, 16, 32].map((bits) => [new arrow.Int(false, bits), unsigned(bits).map(Number)]),
  [new arrow.Int64(), signed(64)],
  [new arrow.Uint64(), unsigned(64)],
  [new arrow.Float16(), unsigned(16).map(Number)],
  [new arrow.Float32(), fc.float()],
  [new arrow.Float64(), fc.double()],
  [new arrow.Utf8(), fc.string({ unit: "binary", maxLength: 9 })],
  [new arrow.Binary(), fc.uint8Array({ maxLength: 20, size: "max" })],
  [new arrow.FixedSizeBinary(13), fc.uint8Array({ minLength: 13, maxLength: 13 })],
  ...[4, 9, 18, 38].map((precision) => [new arrow.Decimal(3, precision, 128), digits(precision)]),
  [new arrow.Decimal(-2, 5, 128), digits(5)],
  [new arrow.Decimal(2, 60, 256), digits(38)],
  [new arrow.DateDay(), signed(24).map(Number)],
  [new arrow.DateMillisecond(), signed(24).map((day) => day * 86_400_000n)],
  ...UNITS.map((unit) => {
    const counts = between(0n, 86_400n * 1000n ** BigInt(unit) - 1n);
    return [
      new arrow.Time(unit, unit < MICROSECOND ? 32 : 64),
      unit < MICROSECOND ? counts.map(Number) : counts,
    ];
  }),
  ...UNITS.map((unit) => [
    new arrow.Duration(unit),
    signed(40).map((n) => (unit === NANOSECOND ? n * 1000n : n)),
  ]),
  ...UNITS.flatMap((unit) =>
    [null, "UTC", "Asia/Kolkata"].map((zone) => [new arrow.Timestamp(unit, zone), signed(36 + 8 * unit)]),
  ),
];

const cell = (values) => fc.option(values, { freq: 4 });
const nested = (inner) =>
  fc.oneof(
    inner.map(([type, values]) => [listOf(type), fc.array(cell(values), { maxLength: 3 })]),
    fc
      .tuple(inner, inner)
      .map(([a, b]) => [structOf(['a "b', "é"], [a[0], b[0]]), fc.tuple(cell(a[1]), cell(b[1]))]),
    inner.map(([type, values]) => [
      mapOf(new arrow.Int32(), type),
      fc.array(cell(values), { maxLength: 3 }).map((all) => all.map((value, key) => [key, value])),
    ]),
  );
const columnsOf = (kind) =>
  kind.chain(([type, values]) =>
    fc.array(cell(values), { maxLength: 12 }).map((all) => buildData(type, all)),
  );

async function assertUnchanged(batch) {
  const given = await query("select * from input", [batch]);
  assert.is(typeKey(given[0].schema.fields[0].type), typeKey(plainType(batch.schema.fields[0].type)));
  // Timestamps keep their nanoseconds in JSON, and floats their -0 and NaN outside it.
  assert.equal(toJson(rowsOf(given)), toJson(rowsOf([batch])));
  deepStrictEqual(rowsOf(given), rowsOf([batch]));
}

test("every Arrow type without parts comes back unchanged", async () => {
  for (const leaf of LEAVES) {
    const property = fc.asyncProperty(columnsOf(fc.constant(leaf)), (data) =>
      assertUnchanged(batchWith(data)),
    );
    await fc.assert(property, { seed: 17, numRuns: 4, endOnFailure: true });
  }
});

test("lists, structs and maps of them come back unchanged, from a slice too", async () => {
  const leaves = fc.constantFrom(...LEAVES);
  const columns = columnsOf(nested(fc.oneof(leaves, nested(leaves))));
  const property = fc.asyncProperty(columns, fc.nat(3), (data, start) =>
    assertUnchanged(sliceBatch(batchWith(data), start, data.length)),
  );
  await fc.assert(property, { seed: 17, numRuns: 150, endOnFailure: true });
});

test("encoded and fixed-size columns, and those of many chunks, come back unchanged", async () => {
  const texts = ["a", null, "a text of more than twelve bytes", "a"];
  const dictionary = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8());
  for (const type of [dictionary, new arrow.LargeUtf8(), new arrow.Utf8View()])
    await assertUnchanged(batchWith(arrow.vectorFromArray(texts, type).data[0]));
  const pairs = new arrow.FixedSizeList(2, new arrow.Field("item", new arrow.Utf8(), true));
  const parts = { children: [buildData(new arrow.Utf8(), texts)] };
  await assertUnchanged(
    batchWith(
      dataOf(
        pairs,
        2,
        nullsWhere(2, (i) => i === 0),
        parts,
      ),
    ),
  );
  await assertUnchanged(batchWith(buildData(structOf([], []), [[], null])));
  const lists = Array.from({ length: 5000 }, (_, i) => (i % 7 ? [`${i}`.repeat(i % 6), null] : null));
  await assertUnchanged(batchWith(buildData(listOf(new arrow.Utf8()), lists)));
});

test("what SQL cannot hold is refused by name", async () => {
  const union = new arrow.SparseUnion([0], [new arrow.Field("a", new arrow.Int32())]);
  for (const [data, message] of [
    [
      buildData(new arrow.Duration(NANOSECOND), [1n]),
      /Duration<NANOSECOND> values do not fit SQL's INTERVAL/,
    ],
    [buildData(new arrow.Decimal(0, 60, 256), [10n ** 50n]), /do not fit SQL's DECIMAL\(38, 0\)/],
    [buildData(new arrow.DateMillisecond(), [5n]), /do not fit SQL's DATE/],
    [buildData(new arrow.Timestamp(SECOND, "UTC"), [2n ** 60n]), /do not fit SQL's TIMESTAMPTZ/],
    [buildData(new arrow.IntervalYearMonth(), [1]), /SQL has no type for Arrow's Interval/],
    [arrow.makeData({ type: union }), /SQL has no type for Arrow's Union/],
    [buildData(structOf(["a", "A"], [new arrow.Bool(), new arrow.Bool()]), []), /fields "a" and "A" for one/],
    [buildData(new arrow.Utf8(), [Uint8Array.of(0xff)]), /not valid UTF-8/],
  ])
    await rejects(
      query("from input", [batchWith(data)]),
      new RegExp(`^In the table "input": Column "c": .*${message.source}`),
    );
});

test("the fields of a null struct are null", async () => {
  const type = structOf(["a"], [new arrow.Int32()]);
  const data = dataOf(
    type,
    1,
    nullsWhere(1, () => true),
    { children: [buildData(new arrow.Int32(), [7])] },
  );
  assert.equal(rowsOf(await query("select c.a from input", [batchWith(data)])), [{ a: null }]);
});

test("SQL's own types become exact columns, or are refused by name", async () => {
  const id = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6";
  const [batch] = await query(
    `select sum(1) as small, (2 ** 100)::hugeint * -1 as great, '${id}'::uuid as id, 'b'::enum('a', 'b') as kind,
      interval 25 hour as wait, -1.5 as cents, '2026-01-01 23:30-02'::timestamptz::date as day, 1 as small`,
    [],
  );
  assert.equal(toJson(rowsOf([batch])), [
    {
      small: 1,
      great: String(-(2n ** 100n)),
      id,
      kind: "b",
      wait: 9e10,
      cents: "-1.5",
      day: "2026-01-02",
      small_2: 1,
    },
  ]);
  assert.is(typeKey(batch.schema.fields[0].type), "Int64");
  for (const value of [
    "interval 1 month",
    "'infinity'::date",
    "'-infinity'::timestamp",
    "'1'::bit",
    "row(1, 2)",
    "list_zip([1], [2])",
  ])
    await rejects(query(`select ${value} as c`, []), /^Column "c": /);
});

test("a variable is bound with its exact value", async () => {
  const leaves = LEAVES.filter(
    ([type]) => !arrow.DataType.isFloat(type) || type.precision === arrow.Precision.DOUBLE,
  );
  const kinds = fc.constantFrom(...leaves);
  const property = fc.asyncProperty(columnsOf(fc.oneof(kinds, nested(kinds))), async (data) => {
    const value = cellsOf(data).at(-1) ?? null;
    const [{ c }] = rowsOf(await query("select $value as c", [], { value }));
    assert.equal(toJson(c), toJson(value));
  });
  await fc.assert(property, { seed: 17, numRuns: 150, endOnFailure: true });
});

test("json is SQL's JSON, in a column, in a list and as a variable", async () => {
  const cells = [{ a: 1, long: "more than twelve bytes" }, { b: [2n ** 60n] }, "text", null];
  const batches = await query(
    "select c, [c] as list, c->>'a' as a, $v as v, $v[1].k::int as k from input",
    [batchWith(jsonColumn(cells))],
    { v: [{ j: 1 }, { k: 2 }] },
  );
  assert.equal(
    rowsOf(batches),
    cells.map((c, i) => ({ c, list: [c], a: i === 0 ? "1" : null, v: [{ j: 1 }, { k: 2 }], k: 2 })),
  );
  await rejects(query("select to_json('nan'::double) as j", []), /Column "j".*not valid JSON/);
});

test.run();
