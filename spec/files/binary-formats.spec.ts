import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  Field,
  Int32,
  List,
  Schema,
  Struct,
  Table,
  tableFromArrays,
  tableToIPC,
  TimeSecond,
  type RecordBatch,
} from "apache-arrow";
import { parquetMetadata } from "hyparquet";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { arrowReader } from "../../lib/files/arrow/read-arrow.ts";
import { buildData } from "../../lib/files/build-data.ts";
import { byteSource } from "../../lib/files/byte-source.ts";
import { fieldIdKey } from "../../lib/files/parquet/from-parquet.ts";
import { createParquetEncoder } from "../../lib/files/parquet/parquet-encoding.ts";
import { readParquet } from "../../lib/files/parquet/read-parquet.ts";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { batchOf } from "../../lib/tables/batch-of.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { schemaOf } from "../../lib/tables/schema-of.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { contextIn, readContent, rejects, roundTrip, writePath } from "./files.ts";

test("Parquet carries field ids from bytes to bytes", async () => {
  const id = (value: number) => new Map([[fieldIdKey, String(value)]]);
  const item = new Field("item", new Struct([new Field("b", new Int32(), true, id(9))]), true, id(8));
  const encoder = createParquetEncoder(new Schema([new Field("a", new List(item), true, id(7))]));
  const rows = [{ a: [{ b: 1 }] }];
  const bytes = Buffer.concat([encoder.encode(batchFromRows(rows)), encoder.finish()]);
  assert.equal(
    parquetMetadata(bytes).schema.flatMap(({ field_id }) => field_id ?? []),
    [7, 8, 9],
  );
  const batches: RecordBatch[] = [];
  for await (const batch of readParquet(byteSource(bytes))) batches.push(batch);
  assert.equal(rowsOf(batches), rows);
  assert.is(batches[0]?.schema.fields[0]?.metadata.get(fieldIdKey), "7");
});

for (const name of ["a.parquet", "a.arrow"]) {
  test(`small batches with dictionaries of their own become one batch in ${name}`, async () => {
    const { batches, rows } = await roundTrip(
      name,
      ["x", "y"].flatMap((a) => tableFromArrays({ a: [a] }).batches),
    );
    assert.equal([batches.length, rows], [1, [{ a: "x" }, { a: "y" }]]);
  });

  test(`${name} is refused when it is cut off, empty or something else`, async () => {
    const folder = temporaryFolder();
    await writePath(contextIn(folder), name, [batchFromRows([{ a: 1 }])]);
    await rejects(readContent(name, readFileSync(join(folder, name)).subarray(0, -20)), /it is cut off/);
    for (const content of ["", "a,b\n1,2\n"])
      await rejects(readContent(name, content), /it is not an? \w+ file/);
  });
}

test("a time in seconds keeps its count through Parquet", async () => {
  const batch = batchOf(schemaOf(["at"], [new TimeSecond()]), [buildData(new TimeSecond(), [61])], 1);
  assert.equal((await roundTrip("a.parquet", [batch])).rows, [{ at: 61 }]);
});

test("an Arrow stream without its end is refused", async () => {
  const stream = tableToIPC(tableFromArrays({ a: Int32Array.of(1) }), "stream");
  assert.equal((await readContent("a.arrow", stream)).rows, [{ a: 1 }]);
  await rejects(readContent("a.arrow", stream.subarray(0, -8)), /it is cut off/);
});

test("booleans are written plainly, since Spark refuses runs of them", () => {
  const batch = batchFromRows(Array.from({ length: 100 }, () => ({ a: true, b: { c: [false], d: "x" } })));
  const encoder = createParquetEncoder(batch.schema);
  const { row_groups: groups } = parquetMetadata(Buffer.concat([encoder.encode(batch), encoder.finish()]));
  const booleans = groups[0].columns.filter(({ meta_data: data }) => data.type === "BOOLEAN");
  assert.equal(
    booleans.map(({ meta_data: data }) => data.encoding_stats.map(({ encoding }) => encoding)),
    [["PLAIN"], ["PLAIN"]],
  );
});

test("a big-endian Arrow stream is refused by its byte order", async () => {
  // A message of version 5 whose header is a schema with nothing but its byte order.
  const message = [16, 0, 10, 12, 4, 6, 8, 0, 12, 0, 4, 1, 12, 0, 6, 8, 4, 0, 8, 0, 1, 0, 0, 0];
  const stream = Uint16Array.of(0xffff, 0xffff, 2 * message.length, 0, ...message, 0xffff, 0xffff, 0, 0);
  await rejects(readContent("a.arrow", new Uint8Array(stream.buffer)), /its byte order is big-endian/);
  await rejects(readContent("a.feather", "FEA1 and more FEA1"), /Feather 1/);
});

test("an Arrow column that points past its values is refused", async () => {
  const batch = batchFromRows([{ a: [1] }, { a: [2] }, { a: [3] }]);
  batch.data.children[0].valueOffsets[1] = 2 ** 30;
  await rejects(readContent("a.arrow", tableToIPC(new Table(batch))), /damaged: column "a" refers to values/);
});

test("with one byte changed, an Arrow file keeps its count of rows or is refused", async () => {
  const [batch] = tableFromArrays({ a: Int32Array.of(1, 2) }).batches;
  for (const format of ["file", "stream"]) {
    const bytes = tableToIPC(new Table([batch, batch]), format);
    // Where a footer tells which fields it has, a change makes a sound file that lists no batches.
    const footer =
      format === "file" ? bytes.length - 10 - Buffer.from(bytes).readInt32LE(bytes.length - 10) : Infinity;
    for (let at = 0; at < bytes.length; at++) {
      if (at >= footer && at < footer + 32) continue;
      let rows = 0;
      try {
        const source = byteSource(bytes.with(at, 0x7f));
        for await (const { numRows } of (await arrowReader().survey(source, () => {}))(source))
          rows += numRows;
      } catch {
        continue;
      }
      assert.is(rows, 4, `byte ${at} of a ${format}`);
    }
  }
});

test.run();
