// Files whose size or shape could take all the memory, or keep a run from ending.
import { gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { byteSource } from "../../lib/files/byte-source.ts";
import { codecs } from "../../lib/files/codecs.ts";
import { maxRecordSize, RecordSplitter } from "../../lib/files/csv/record-splitter.ts";
import { chunksOf } from "../../lib/files/text/chunks-of.ts";
import { bytesOf } from "../../lib/tables/batch-size.ts";
import { readContent, rejects } from "./files.ts";

const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

async function drain(parts: AsyncIterable<unknown>): Promise<void> {
  for await (const _ of parts);
}

test("objects with ever new keys, and wide ones among many nulls, take no more room than in the file", async () => {
  const wide = `{${lines(1000, (i) => `"k${i}":1`).replaceAll("\n", ",")}}`;
  for (const content of [lines(8000, (i) => `{"m":{"k${i}":1}}`), `{"m":[${"null,".repeat(8000)}${wide}]}`]) {
    const { batches } = await readContent("a.jsonl", content);
    assert.ok(bytesOf(batches[0]!) < 2 * content.length);
  }
});

test("a long text outside Latin-1 is read", async () => {
  const { batches } = await readContent("a.jsonl", `{"a":"東${"x".repeat(2 ** 24)}"}`);
  assert.is(batches[0]!.data.children[0]!.values.length, 2 ** 24 + 3);
});

test("a JSON row of too many values is refused", async () => {
  await rejects(
    readContent("a.json", `[{"a":[${"[],".repeat(2_500_000)}1]}]`),
    /line 1: .* over \d million values/,
  );
});

test("a row's limit holds though the row ends", () => {
  const splitter = new RecordSplitter({
    delimiter: ",",
    quotes: true,
    escape: undefined,
    trim: true,
    skip: 0,
  });
  const row = new Uint8Array(maxRecordSize + 2).fill(97).fill(10, -1);
  splitter.feed(row.subarray(1), false);
  assert.ok(splitter.next());
  splitter.feed(row, false);
  assert.throws(() => splitter.next(), /the row is over 128 MiB long/);
});

test("gzip may not unpack beyond its limit", async () => {
  const piece = gzipSync(Buffer.alloc(2 ** 22, "1\n"));
  const packed = Buffer.concat(Array.from({ length: 65 }, () => piece));
  await rejects(drain(chunksOf(byteSource(packed))), /unpacks to more than 256 MiB and 100 times its size/);
});

const slow = {
  "ever new columns": ["jsonl", Buffer.from(lines(6000, (i) => `{"k${i}":1}`))],
  "short rows under a wide header": [
    "csv",
    Buffer.from(`${lines(2000, (i) => `c${i}`).replaceAll("\n", ",")}\n${"1\n".repeat(20_000)}`),
  ],
  "one object": ["json", Buffer.from(`{"a":{${lines(40_000, (i) => `"${i}":1`).replaceAll("\n", ",")}}}`)],
} as const;
for (const [what, [format, content]] of Object.entries(slow)) {
  test(`a small file of ${what} looks out for a cancel as it grows`, async () => {
    const source = byteSource(content);
    const reader = (await codecs[format].reader())({ format, skip: 0 });
    const rows = await reader.survey(source, () => {});
    reader.settle(() => {});
    let reads = 0;
    const read = (start: number, end: number) =>
      start === 0 && reads++ > 0 ? Promise.reject(new Error("cancelled")) : source.read(start, end);
    await rejects(drain(rows({ ...source, read })), /cancelled/);
  });
}

test.run();
