import type { RecordBatch } from "apache-arrow";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { byteSource } from "../../lib/files/byte-source.ts";
import { codecs } from "../../lib/files/codecs.ts";
import type { FormatName } from "../../lib/files/formats.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { rejects } from "./files.ts";

async function readAll(format: FormatName, ...texts: string[]) {
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(message);
  const reader = (await codecs[format].reader())({ format });
  const sources = texts.map((text) => byteSource(new TextEncoder().encode(text)));
  const passes = [];
  for (const [at, source] of sources.entries())
    passes.push(await reader.survey(source, warn, `file${at + 1}`));
  reader.settle(warn);
  const batches: RecordBatch[] = [];
  for (const [at, rows] of passes.entries())
    for await (const batch of rows(sources[at]!)) batches.push(batch);
  assert.is(new Set(batches.map(({ schema }) => schema.fields.join())).size, 1);
  return { rows: rowsOf(batches), warnings: warnings.join("\n") };
}

test("CSV columns are matched by name, and typed over all files", async () => {
  const { rows, warnings } = await readAll(
    "csv",
    "zip,n,m\n94110,1,1\n",
    "",
    "n,zip\n2.5,02134\n",
    "zip,n,m\n1,3,?\n",
  );
  assert.equal(rows, [
    { zip: "94110", n: 1, m: "1" },
    { zip: "02134", n: 2.5, m: null },
    { zip: "1", n: 3, m: "?" },
  ]);
  assert.match(warnings, /"file3" has no column "m"[^]*"\?" on line 2 of "file4" is not a number/);
});

test("files that may differ in their decimal marks are refused", async () => {
  const reading = readAll("csv", "x;y\n2,5;a\n", 'x,y\n"1,234",b\n');
  await rejects(reading, /"file1" and "file2" have different delimiters.* in "x"/);
  assert.is((await readAll("csv", "x;y\n2;a\n", "x,y\n1,b\n")).warnings, "");
});

test("JSON columns are too, and an empty file among several has no rows", async () => {
  const { rows, warnings } = await readAll("json", '[{"a":1,"b":{"x":1}}]', "", '{"a":"x","b":{"y":2}}');
  assert.equal(rows, [
    { a: 1, b: { x: 1 } },
    { a: "x", b: { y: 2 } },
  ]);
  assert.match(warnings, /numbers \(line 1 of "file1"\) and text \(line 1 of "file3"\)/);
});

test("two spellings of one name are pointed out", async () => {
  assert.match(
    (await readAll("csv", "Li\u00e8ge\n1\n", "Lie\u0300ge\n2\n")).warnings,
    /Unicode normalization/,
  );
});

test.run();
