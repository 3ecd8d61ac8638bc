import * as arrow from "apache-arrow";
import * as fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { appendRows } from "../../lib/iceberg/table/append-rows.ts";
import { readTable } from "../../lib/iceberg/table/read-table.ts";
import { emptyTable, type StoredTable } from "../../lib/iceberg/table/stored-table.ts";
import { weightOf } from "../../lib/tables/weight-of.ts";
import { writeTable } from "../../lib/iceberg/table/write-table.ts";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { typeKey } from "../../lib/tables/column-types.ts";
import { sliceBatch } from "../../lib/tables/slice-batch.ts";
import { tableOf } from "../../lib/tables/table-of.ts";
import { Timestamp } from "../../lib/tables/value.ts";
import { cells, columnBatch, same } from "../tables/arbitraries.ts";
import { everyType } from "./every-type.ts";
import { memoryFiles } from "./memory-files.ts";
import { numbers, plain } from "./workflows.ts";

const test = suite("tables");

async function readBack(files, table: StoredTable) {
  const batches: arrow.RecordBatch[] = [];
  for await (const batch of readTable(files, plain(table))) batches.push(batch);
  return batches;
}

function contents(batches: readonly arrow.RecordBatch[]) {
  const table = tableOf(batches);
  return [table.schema.fields.map(({ name, type }) => [name, typeKey(type)]), table.toArray()];
}

async function assertKept(batch: arrow.RecordBatch) {
  const files = memoryFiles();
  same(contents(await readBack(files, await writeTable(files, "t", [batch]))), contents([batch]));
}

test("random columns come back with their types and values", async () => {
  const property = fc.asyncProperty(cells, fc.nat(3), (values, skipped) =>
    assertKept(sliceBatch(columnBatch(values), skipped, values.length)),
  );
  await fc.assert(property, { seed: 20_261_225, numRuns: 300 });
});

test("types that Iceberg lacks come back as they were, whole and sliced", async () => {
  for (const start of [0, 1, 2, 3]) await assertKept(sliceBatch(everyType, start, 3));
});

test("odd names, dictionaries and rows without columns are kept", async () => {
  const names = ["__proto__", "constructor", "a.b", "", 'q"', "é/😀", "A", "a"];
  const row = Object.fromEntries(names.map((name, at) => [name, at]));
  await assertKept(batchFromRows([row, row]));
  await assertKept(batchFromRows([{ within: row }]));
  await assertKept(arrow.tableFromJSON([{ word: "a" }, { word: "b" }, { word: "a" }]).batches[0]!);
  await assertKept(batchFromRows([{}, {}]));
});

test("a column becomes a count only once a time does not fit microseconds", async () => {
  const files = memoryFiles();
  const times = batchFromRows([{ at: new Timestamp(5000n, null) }, { at: new Timestamp(5001n, null) }]);
  const first = await appendRows(files, emptyTable("t"), times.schema, [sliceBatch(times, 0, 1)]);
  const both = await appendRows(files, first, times.schema, [sliceBatch(times, 1, 2)]);
  assert.equal([first.counted, both.counted], [[], ["at"]]);
  same(contents(await readBack(files, both)), contents([times]));
});

test("a thousand appends leave few files, and rewrite each row only a few times", async () => {
  const files = memoryFiles();
  const rows = batchFromRows(numbers(1000));
  const written = new Map<string, number>();
  let table = emptyTable("t");
  for (let n = 0; n < 1000; n++) {
    table = await appendRows(files, table, rows.schema, [sliceBatch(rows, n, n + 1)]);
    for (const file of table.files) written.set(file.path, file.rows);
    assert.ok(table.files.length < 20);
  }
  assert.ok([...written.values()].reduce((sum, count) => sum + count) < 6000);
  same(tableOf(await readBack(files, table)).toArray(), numbers(1000));
});

test("one large batch is cut into files, and a slice weighs only its own text", async () => {
  const files = memoryFiles();
  const rows = batchFromRows(numbers(20).map(({ n }) => ({ n, bytes: new Uint8Array(2 ** 20).fill(n) })));
  const table = await writeTable(files, "t", [rows]);
  assert.equal(
    table.files.map((file) => file.rows),
    [16, 4],
  );
  assert.ok(weightOf(sliceBatch(rows, 3, 5)) < 2.1 * 2 ** 20);
  same(contents(await readBack(files, table)), contents([rows]));
});

test.run();
