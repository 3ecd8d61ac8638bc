import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DateDay, makeData, RecordBatch, TimestampMicrosecond, Utf8 } from "apache-arrow";
import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { formatNames } from "../../lib/files/formats.ts";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { textsOf } from "../../lib/tables/cell-reader.ts";
import { columnOf } from "../../lib/tables/column-of.ts";
import { isJson } from "../../lib/tables/column-types.ts";
import { jsonColumnOfTexts } from "../../lib/tables/json-column.ts";
import { batchFromColumns } from "../../lib/tables/with-columns.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { sliceBatch } from "../../lib/tables/slice-batch.ts";
import { toJson } from "../../lib/tables/to-json.ts";
import { Day, Decimal, Timestamp } from "../../lib/tables/value.ts";
import { toBatches } from "../../lib/tables/to-batches.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { contextIn, openWrite, readPath, rejects, roundTrip, writePath, writtenText } from "./files.ts";

const full = {
  integer: -9007199254740993n,
  float: -0,
  nan: NaN,
  text: "",
  words: ' é, "😀"\r\n',
  flag: true,
  day: new Day(-86_400_000),
  local: new Timestamp(1_700_000_000_123_456_789n, null),
  utc: new Timestamp(-1n, "UTC"),
  bytes: Uint8Array.of(251, 0, 255),
  money: new Decimal(-123456789012345678901230n, 4),
  list: [9007199254740993n, null],
  struct: { a: [0.5, Infinity], b: { c: "x" } },
};
const nothing = Object.fromEntries(Object.keys(full).map((name) => [name, null]));
const everything = batchFromRows([
  full,
  nothing,
  { ...full, float: 0, nan: 2 ** 70, text: "null", list: [] },
]);
const textTypes = { bytes: "binary", money: "decimal", list: "json", struct: "json" };
const jsonTypes = { ...textTypes, day: "date", local: "timestamp", utc: "timestamp" };
const declared = {
  csv: textTypes,
  tsv: textTypes,
  json: jsonTypes,
  jsonl: jsonTypes,
  parquet: {},
  arrow: {},
};
const many = batchFromRows(Array.from({ length: 65_536 }, (_, n) => ({ n, note: null })));

for (const format of formatNames) {
  test(`a json column comes back from ${format}, spelt as it was`, async () => {
    const texts = ['{"a":1.0}', '[{"b":[9007199254740993]},null]', null, '"=x"', "-1", '"1"', "{}"];
    const batch = batchFromColumns(
      ["n", "v"],
      [columnOf(texts.map((_, n) => n)), jsonColumnOfTexts(texts)],
      texts.length,
    );
    const isTyped = format === "parquet" || format === "arrow";
    const { batches } = await roundTrip(`a.${format}`, [batch], isTyped ? {} : { types: { v: "json" } });
    const column = batches[0]!.data.children[1]!;
    assert.equal([isJson(column.type), textsOf(column)], [true, texts]);
  });
}

// A workbook has fewer types, and a spec of its own.
for (const format of formatNames.filter((name) => name !== "xlsx")) {
  const name = `a.${format}`;

  test(`every type comes back from ${format} with its value`, async () => {
    for (const batch of [everything, sliceBatch(everything, 1, 3)]) {
      const { batches, rows, warnings } = await roundTrip(name, [batch], { types: declared[format] });
      assert.equal(rows, toJson(rowsOf([batch])));
      assert.is(warnings, "");
      const [before, after] = [rowsOf([batch]), rowsOf(batches)].map((all) =>
        all.flatMap((row) =>
          Object.values(row).map((cell) => (Object.is(cell, -0) ? "-0" : cell?.constructor.name)),
        ),
      );
      assert.equal(after, before);
    }
  });

  test(`${format} takes a wider batch after rows have been written`, async () => {
    const folder = temporaryFolder();
    await writePath(contextIn(folder), name, [many, batchFromRows([{ n: 0.5, note: "x" }])]);
    const { batches, types } = await readPath(folder, name);
    assert.equal(types, ["Float64", "Utf8"]);
    assert.equal(rowsOf(batches).slice(65_535), [
      { n: 65_535, note: null },
      { n: 0.5, note: "x" },
    ]);
    assert.equal(readdirSync(folder), [name]);
  });

  test(`no rows make a valid ${format} file`, async () => {
    assert.equal((await roundTrip(name, [])).rows, []);
    const { rows, names } = await roundTrip(name, [sliceBatch(many, 0, 0)]);
    assert.equal([rows, names], [[], format.startsWith("json") ? undefined : ["n", "note"]]);
  });
}

for (const format of formatNames) {
  test(`rows of nulls come back from ${format}, wherever they are`, async () => {
    for (const names of [["a"], ["a", "b"]]) {
      for (const cells of [[null, "x", null, "#N/A", null, null], [null, 1, null], [null]]) {
        const rows = cells.map((cell) => Object.fromEntries(names.map((name) => [name, cell])));
        const back = await roundTrip(`a.${format}`, [batchFromRows(rows)]);
        assert.equal([back.rows, back.warnings], [rows, ""]);
      }
    }
  });
}

test("text that turns to json after it has been written is not left to be read as a number", async () => {
  const texts = batchFromRows(Array.from({ length: 65_536 }, (_, n) => ({ x: n === 0 ? "12" : null })));
  const batches = [texts, batchFromRows([{ x: { a: 1 } }])];
  await rejects(writtenText("a.csv", batches), /"x" turns to json.*materialized/);
  const { rows } = await roundTrip("a.xlsx", batches, { types: { x: "json" } });
  assert.equal([rows[0], rows.at(-1)], [{ x: "12" }, { x: { a: 1 } }]);
});

test("any text and any float come back from CSV and TSV", async () => {
  const text = fc.string({
    unit: fc.constantFrom("x", ",", ";", "|", "\t", '"', " ", "\r", "\n", "é", "\ufeff", "'", "=", "+", "-"),
  });
  const row = fc.tuple(fc.option(text), fc.double());
  const format = fc.constantFrom("a.csv", "a.tsv");
  const folder = temporaryFolder();
  await fc.assert(
    fc.asyncProperty(format, text, fc.array(row, { minLength: 1 }), async (name, heading, cells) => {
      const rows = cells.map(([cell, float]) => ({ [`${heading}x`]: cell, float }));
      await writePath(contextIn(folder), name, [batchFromRows(rows)]);
      assert.equal(rowsOf((await readPath(folder, name)).batches), rows);
    }),
    { seed: 4, numRuns: 150 },
  );
});

test("text that a spreadsheet would run is escaped, in headers too, and numbers are not", async () => {
  const batch = batchFromRows(
    ["=1+1", "+A1", "-A1", "@A1", " =A1", "-5"].map((text) => ({ "=a": text, n: -1 })),
  );
  assert.is(
    await writtenText("a.csv", [batch]),
    "'=a,n\n'=1+1,-1\n'+A1,-1\n'-A1,-1\n'@A1,-1\n' =A1,-1\n-5,-1\n",
  );
  assert.match(await writtenText("a.tsv", [batch]), /^'=a\tn\n'=1\+1\t-1\n/);
  assert.match(await writtenText("a.csv", [batch], { escapeFormulas: false }), /^=a,n\n=1\+1,-1\n/);
});

test("read takes the apostrophe off again, and no other", async () => {
  const rows = ["+49 30 12", "'+49", "''=a", "'tis", "'-5", "-5"].map((text) => ({ "@a": text, b: "+1.5" }));
  assert.equal((await roundTrip("a.csv", [batchFromRows(rows)])).rows, rows);
  const { rows: raw } = await roundTrip("a.csv", [batchFromRows(rows)], { escapeFormulas: false });
  assert.equal(raw[0], { "'@a": "'+49 30 12", b: "'+1.5" });
});

test("CSV can be written as a European spreadsheet expects it", async () => {
  const options = { delimiter: ";", decimal: ",", bom: true, header: false } as const;
  assert.is(await writtenText("a.csv", [batchFromRows([{ a: 1.5, b: "1.5" }])], options), "\ufeff1,5;1.5\n");
});

test("the rows are passed on, and missing folders are made", async () => {
  const folder = temporaryFolder();
  const hooks = await openWrite(contextIn(folder), "x/y/a.json");
  const batch = batchFromRows([{ a: 9007199254740993n }]);
  assert.is(await hooks.batch(batch, 0), batch);
  await hooks.finish();
  assert.is(readFileSync(join(folder, "x/y/a.json"), "utf8"), '[\n{"a":9007199254740993}\n]\n');
});

test("the old file stays whole until the end, and an abort leaves nothing else", async () => {
  for (const waits of [true, false]) {
    const folder = temporaryFolder({ "a.csv": "old" });
    const hooks = await openWrite(contextIn(folder), "a.csv");
    await hooks.batch(sliceBatch(many, 0, 1), 0);
    const writing = hooks.batch(many, 0);
    if (waits) {
      await writing;
      assert.is(readdirSync(folder).length, 2);
    }
    await hooks.abort();
    await writing;
    assert.equal([readdirSync(folder), readFileSync(join(folder, "a.csv"), "utf8")], [["a.csv"], "old"]);
  }
});

test("a failure names the file and the cause, and leaves nothing", async () => {
  const folder = temporaryFolder({ "dir.csv/x": "" });
  const attempt = (path: string, ...rows: object[]) =>
    writePath(contextIn(folder), path, [many, batchFromRows(rows)]);
  await rejects(
    attempt("a.csv", { n: "x", note: null }),
    /a\.csv": Column "n" holds integers in earlier rows/,
  );
  await rejects(attempt("a.parquet", { n: 1, note: {} }), /"note" is a struct without fields/);
  await rejects(attempt("dir.csv"), /it is a folder/);
  await rejects(attempt("dir.csv/x/a.csv"), /a part of its path is a file/);
  assert.equal(readdirSync(folder), ["dir.csv"]);
});

test("a replaced file keeps its permissions and the links to it", async () => {
  const folder = temporaryFolder({ "real.csv": "old" });
  chmodSync(join(folder, "real.csv"), 0o600);
  symlinkSync("real.csv", join(folder, "link.csv"));
  await writePath(contextIn(folder), "link.csv", [batchFromRows([{ a: 1 }])]);
  assert.ok(lstatSync(join(folder, "link.csv")).isSymbolicLink());
  assert.is(readFileSync(join(folder, "real.csv"), "utf8"), "a\n1\n");
  assert.is(statSync(join(folder, "real.csv")).mode & 0o777, 0o600);
});

test("Base64 that starts with a plus is escaped, and reads back", async () => {
  const batches = toBatches([{ bytes: Uint8Array.of(0xf8, 1, 2) }]);
  assert.is(await writtenText("out.csv", batches), "bytes\n'+AEC\n");
  assert.equal((await roundTrip("out.csv", batches, { types: { bytes: "binary" } })).rows, [
    { bytes: "+AEC" },
  ]);
});

test("text that is not UTF-8 is refused, also a character that is cut between two cells", async () => {
  const texts = (bytes: number[], offsets: number[], nullBitmap?: Uint8Array) =>
    new RecordBatch({
      s: makeData({
        type: new Utf8(),
        data: Uint8Array.from(bytes),
        valueOffsets: Int32Array.from(offsets),
        nullBitmap,
        nullCount: nullBitmap ? 1 : 0,
      }),
    });
  const cut = [97, 0xc3, 0xa9];
  for (const batch of [
    texts([97, 0xe9], [0, 2]),
    texts(cut, [0, 2, 3]),
    texts(cut, [0, 2, 3], Uint8Array.of(1)),
  ])
    await rejects(writtenText("a.csv", [batch]), /not valid UTF-8/);
});

test("a date that has no text is refused by its column", async () => {
  const columns = [
    makeData({ type: new DateDay(), data: Int32Array.of(2 ** 31 - 1) }),
    makeData({ type: new TimestampMicrosecond(), data: BigInt64Array.of(2n ** 63n - 1n) }),
  ];
  for (const until of columns)
    for (const name of ["a.csv", "a.json"])
      await rejects(writtenText(name, [new RecordBatch({ until })]), /Column "until": a date is over/);
});

test.run();
