import { createRequire } from "node:module";
import * as arrow from "apache-arrow";
import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { batchOf } from "../../lib/tables/batch-of.ts";
import { cellsOf } from "../../lib/tables/cell-reader.ts";
import { columnOf } from "../../lib/tables/column-of.ts";
import { concatBatches } from "../../lib/tables/concat-batches.ts";
import { groupsOf } from "../../lib/tables/groups-of.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { sameValue } from "../../lib/tables/same-value.ts";
import { schemaOf } from "../../lib/tables/schema-of.ts";
import { sliceBatch } from "../../lib/tables/slice-batch.ts";
import { tableOf } from "../../lib/tables/table-of.ts";
import { take } from "../../lib/tables/take.ts";
import { toBatches } from "../../lib/tables/to-batches.ts";
import { withColumns } from "../../lib/tables/with-columns.ts";
import { cells, check, columnBatch, cut, same, sizes } from "./arbitraries.ts";

const valuesOf = (...batches) => rowsOf(batches).map((row) => row.x);
const throughIpc = (batch) => arrow.tableFromIPC(arrow.tableToIPC(tableOf([batch]))).batches;

test("a batch equals the one Arrow's constructor makes", () => {
  const column = columnOf([1, null]);
  const schema = schemaOf(["x"], [column.type]);
  const made = batchOf(schema, [column], 2);
  const expected = new arrow.RecordBatch(schema, made.data);
  same(Object.keys(made).toSorted(), Object.keys(expected).toSorted());
  same([made.schema, made.metadata, made.nullCount], [expected.schema, expected.metadata, 0]);
  same([made.data.type, made.data.children], [expected.data.type, expected.data.children]);
});

test("rows without columns still count", () => {
  assert.is(concatBatches([batchFromRows([{}, {}]), batchFromRows([{}])]).numRows, 3);
});

test("equal schemas are one object, and a repeated name is refused", () => {
  assert.is(schemaOf(["a"], [new arrow.Int8()]), schemaOf(["a"], [new arrow.Int8()]));
  assert.throws(
    () => schemaOf(["a", "a"], [new arrow.Int8(), new arrow.Int8()]),
    /Two columns are named "a"/,
  );
});

test("slices, takes and concatenations hold the right cells, also after IPC", () => {
  const positions = fc.array(fc.nat(), { maxLength: 70, size: "max" });
  check(
    fc.property(cells, fc.nat(20), positions, (values, start, picks) => {
      const slice = sliceBatch(columnBatch(values), start, values.length - 1);
      const sliced = values.slice(start, -1);
      const indices = picks.map((pick) => (pick % (sliced.length + 1)) - 1);
      const taken = indices.map((index) => sliced[index] ?? null);
      const all = concatBatches([slice, take(slice, indices), slice]);
      same(valuesOf(all), [...sliced, ...taken, ...sliced]);
      same(valuesOf(...throughIpc(all)), [...sliced, ...taken, ...sliced]);
      same(valuesOf(...throughIpc(slice)), sliced);
    }),
    500,
  );
});

test("batches inferred apart concatenate to the same values", () => {
  check(
    fc.property(cells, sizes, (values, runs) =>
      same(valuesOf(concatBatches(cut(values, runs).map(columnBatch))), values),
    ),
    500,
  );
});

test("a position outside the batch is refused", () => {
  assert.throws(() => take(columnBatch([1]), [1]), /no row 1/);
});

test("any name is a column name, in short batches and long ones", () => {
  const row = JSON.parse(String.raw`{"__proto__": {"a": 1}, "constructor": 2, "\"}); \u2028": 3, "": 4}`);
  for (const length of [1, 600]) {
    const rows = rowsOf([batchFromRows([...Array.from({ length }, () => row), {}])]);
    same(rows[0], row);
    same(Object.values(rows.at(-1)!), [null, null, null, null]);
  }
});

test("a row keeps its columns' order although JavaScript lists digits first", () => {
  const batch = withColumns(batchFromRows([{ name: "a" }]), ["2024"], [columnOf([1])]);
  assert.is(batchFromRows(rowsOf([batch]), batch.schema).schema, batch.schema);
});

test("a column is replaced where it stands, or appended", () => {
  const batch = withColumns(batchFromRows([{ a: 1, b: 2 }]), ["c", "a"], [columnOf([3]), columnOf(["x"])]);
  same(Object.entries(rowsOf([batch])[0]!).flat(), ["a", "x", "b", 2, "c", 3]);
});

test("rows may be given in any usual form", () => {
  const table = arrow.tableFromArrays({ n: BigInt64Array.of(2n ** 60n + 1n), s: ["a"] });
  const other = createRequire(import.meta.url)("apache-arrow").tableFromIPC(arrow.tableToIPC(table));
  const row = { n: 2n ** 60n + 1n, s: "a" };
  for (const rows of [
    table,
    table.batches[0],
    table.get(0),
    table.toArray(),
    other,
    other.get(0),
    row,
    [row],
  ]) {
    same(rowsOf([concatBatches([...toBatches(rows), ...toBatches(rows)])]), [row, row]);
  }
  for (const nothing of [null, undefined, [], new arrow.Table()]) same(toBatches(nothing), []);
  same(
    toBatches(table.slice(0, 0)).map((batch) => [batch.numRows, batch.numCols]),
    [[0, 2]],
  );
});

test("what is not rows is refused, and a bad cell names its column", () => {
  assert.throws(() => toBatches(5), /Expected a table.* a number \(5\)/);
  assert.throws(() => toBatches(new Date(0)), /Expected a table/);
  assert.throws(() => toBatches([{}, [1]]), /row 1 is a list/);
  assert.throws(() => toBatches([{ a: 1 }, { a: "x" }]), /Column "a": a number/);
});

test("dictionaries, views and large types read as their plain values, sliced too", () => {
  const texts = ["skipped", "é", null, "longer than twelve bytes", "é"];
  for (const type of [
    new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()),
    new arrow.LargeUtf8(),
    new arrow.Utf8View(),
  ]) {
    const table = new arrow.Table({ x: arrow.vectorFromArray(texts, type) }).slice(1);
    same(cellsOf(table.batches[0]!.data.children[0]!), texts.slice(1));
    same(valuesOf(...throughIpc(concatBatches([...table.batches, columnBatch(["z"])]))), [
      ...texts.slice(1),
      "z",
    ]);
  }
});

test("groups come in first-seen order and hold the rows with equal keys", () => {
  check(
    fc.property(cells, fc.array(fc.nat(), { maxLength: 90, size: "max" }), (values, picks) => {
      const rows = picks.map((pick) => ({ x: values[pick % values.length], odd: (pick >> 8) % 2 }));
      const expected: number[][] = [];
      rows.forEach((row, i) => {
        const group = expected.find(([first]) => sameValue(rows[first!], row));
        if (group) group.push(i);
        else expected.push([i]);
      });
      const groups = groupsOf(
        [batchFromRows(rows.map((row, at) => ({ ...row, at })))],
        ["x", "odd"],
        () => {},
      );
      same(
        groups.keys.map((_, id) => rowsOf(groups.rows(id)).map(({ at }) => at)),
        expected,
      );
      same(
        groups.keys,
        expected.map(([first]) => rows[first!]),
      );
    }),
    300,
  );
});

test("many distinct texts of every length stay apart", () => {
  const texts = Array.from(
    { length: 150_000 },
    (_, i) => "\0".repeat(i % 3) + i.toString(36).repeat(1 + (i % 4)) + "/" + (i % 4),
  );
  assert.is(groupsOf([columnBatch([...texts, ...texts])], ["x"], () => {}).keys.length, texts.length);
});

test("a missing column's error names the nearest and the known ones", () => {
  assert.throws(
    () => groupsOf([batchFromRows([{ city: 1, n: 2 }])], ["City"], () => {}),
    /no column "City"; did you mean "city"\? The columns are "city", "n"/,
  );
});

test.run();
