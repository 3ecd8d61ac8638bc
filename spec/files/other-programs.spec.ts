// Text as pandas, R, Spark and Excel write it.
import { gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import type { ReadOptions } from "../../lib/files/file-properties.ts";
import { readContent, rejects } from "./files.ts";

const csv = (content: string | Uint8Array, options?: ReadOptions) => readContent("a.csv", content, options);
const json = (content: string, options?: ReadOptions) => readContent("a.json", content, options);
const people = [
  { name: "Zoë", price: 1.5 },
  { name: "Al", price: null },
];

const orients = {
  columns: '{"name":{"0":"Zoë","1":"Al"},"price":{"0":1.5,"1":null}}',
  index: '{"0":{"name":"Zoë","price":1.5},"1":{"name":"Al","price":null}}',
  split: '{"columns":["name","price"],"index":[0,1],"data":[["Zoë",1.5],["Al",null]]}',
  table:
    '{"schema":{"fields":[{"name":"index","type":"integer"},{"name":"name","type":"string"},{"name":"price","type":"number"}],"primaryKey":["index"]},' +
    '"data":[{"index":0,"name":"Zoë","price":1.5},{"index":1,"name":"Al","price":null}]}',
} as const;
for (const [orient, content] of Object.entries(orients) as [keyof typeof orients, string][]) {
  test(`pandas' orient ${orient} gives the rows, and an index only if it says something`, async () => {
    const { rows, warnings } = await json(content);
    assert.equal(rows, people);
    assert.is(warnings.includes(`orient="${orient}"`), orient === "columns" || orient === "index");
    const filtered = await json(content.replace(/(?<=")1(?=")|(?<=0,|"index":)1/g, "7"), { orient });
    assert.equal(filtered.rows, [
      { index: 0, ...people[0] },
      { index: 7, ...people[1] },
    ]);
    assert.is(filtered.warnings, "");
    assert.is((await json(content, { orient: "records" })).rows.length, 1);
  });
}

test("pandas' values, Series and frames without rows are read too", async () => {
  assert.equal((await json('[["a",1],["b",2]]')).rows[1], { column1: "b", column2: 2 });
  assert.equal((await json("[[1,2],[3]]")).rows, [{ value: [1, 2] }, { value: [3] }]);
  assert.equal((await json('{"0":5,"1":6}')).rows, [{ value: 5 }, { value: 6 }]);
  assert.equal((await json('{"name":"n","index":["a"],"data":[5]}')).rows, [{ index: "a", n: 5 }]);
  const { names, rows } = await json('{"a":{},"b":{}}');
  assert.equal([names, rows], [["a", "b"], []]);
});

test("an object that could be columns or rows stays one row, and asks", async () => {
  const content = '{"a":{"x":1,"y":2},"b":{"x":3,"y":4}}';
  const { rows, warnings } = await json(content);
  assert.is(rows.length, 1);
  assert.match(warnings, /set "orient" to "columns"; if rows, to "index"/);
  assert.equal((await json(content, { orient: "columns" })).rows[1], { index: "y", a: 2, b: 4 });
  assert.equal((await json('{"a":[1,2],"b":[3,4]}', { orient: "columns" })).rows[1], { a: 2, b: 4 });
  await rejects(json('{"2025":{"1":5},"2026":{"1":6}}'), /"2025", may name columns or rows/);
  await rejects(json("[1]", { orient: "index" }), /"orient" is "index", but it is not one object/);
  await rejects(json('{"a":[1],"b":[]}', { orient: "columns" }), /equally long lists/);
});

test("pandas' dates are timestamps where the file says so, and are pointed out elsewhere", async () => {
  const table =
    '{"schema":{"fields":[{"name":"at","type":"datetime"}]},"data":[{"at":"2026-03-04T05:06:07.000"}]}';
  assert.equal((await json(table)).types, ["Timestamp<MICROSECOND>"]);
  assert.match((await json('[{"at":1772582400000}]')).warnings, /"at" .* milliseconds since 1970/);
  assert.is((await json('[{"at":1772582400000}]', { types: { at: "int64" } })).warnings, "");
});

test("R's NA is null, except among bare text", async () => {
  const byWriteCsv = await csv('"","n","code","none"\n"1",1e+05,"NA",NA\n"2",NA,NA,NA\n');
  assert.equal(byWriteCsv.rows, [
    { column1: 1, n: 100_000, code: "NA", none: null },
    { column1: 2, n: null, code: null, none: null },
  ]);
  const content = "n,country\n1,NA\nNA,ZA\n";
  const { rows, warnings } = await csv(content);
  assert.equal(rows, [
    { n: 1, country: "NA" },
    { n: null, country: "ZA" },
  ]);
  assert.match(warnings, /NA is read as null in "n", but as text in "country"/);
  assert.equal((await csv(content, { nulls: [] })).rows[1], { n: "NA", country: "ZA" });
});

test("R's write.table has spaces, backslashes, and row names without a heading", async () => {
  const { rows } = await readContent("a.txt", '"name" "n"\n"1" "say \\"hi\\" now" 2\n"2" "b" NA\n');
  assert.equal(rows, [
    { column1: 1, name: 'say "hi" now', n: 2 },
    { column1: 2, name: "b", n: null },
  ]);
});

test("Spark's backslashes are detected, or asked about where they come late", async () => {
  const { rows, warnings } = await csv('a,b\n"x\\",y",1\n"5\\"",2\n"\\\\,",3\n');
  assert.equal(
    rows.map(({ a }) => a),
    ['x",y', '5"', "\\,"],
  );
  assert.match(warnings, /"escape"/);
  assert.equal(
    (await csv('a,b\n"C:\\",1\n"""\\""",2\n')).rows.map(({ a }) => a),
    ["C:\\", '"\\"'],
  );
  const late = `a,b\n${"x,1\n".repeat(70_000)}"say \\"hi\\"",2\n`;
  await rejects(csv(late), /line 70002: a backslash stands before a quote.*"escape"/);
  assert.is((await csv(late, { escape: "\\" })).batches.at(-1)?.getChild("a")?.at(-1), 'say "hi"');
});

test("a first row that looks like data, as Spark leaves it, is not lost", async () => {
  await rejects(csv("1,Al,2026-01-01\n2,Bo,2026-01-02\n"), /with "1", looks like the rows.*"header"/);
  for (const header of ["shop,2025,2026", "0,1,2"])
    assert.match((await csv(`${header}\nAl,5,6\n`)).warnings, /taken as the header/);
  assert.equal((await csv("y\nno\n", { types: { y: "boolean" } })).rows, [{ y: false }]);
  assert.is((await csv("id,name,2026\n2,Bo,5\n")).warnings, "");
});

const columns: [values: string[], read: unknown[], warning?: RegExp][] = [
  [
    ["INF", "-INF", "1.5", "NAN"],
    ["Infinity", "-Infinity", 1.5, "NaN"],
  ],
  [
    ["4 Mar 2026", "Nov 25, 2026", "04-SEP-2026"],
    ["2026-03-04", "2026-11-25", "2026-09-04"],
  ],
  [
    ["Wednesday, March 4, 2026", "1st Sept. 2026"],
    ["2026-03-04", "2026-09-01"],
  ],
  [
    ["4 Mar 2026 12:05 AM", "2026-03-04 1:05:09 PM"],
    ["2026-03-04T00:05:00.000", "2026-03-04T13:05:09.000"],
  ],
  [
    ["2026-03-04", "2026-03-04 05:06:07"],
    ["2026-03-04T00:00:00.000", "2026-03-04T05:06:07.000"],
  ],
  [["4 Mar 2026", "30 Feb 2026"], ["4 Mar 2026", "30 Feb 2026"], /line 3 is not a date/],
  [["4-Mar-26"], ["4-Mar-26"], /only two digits/],
  [
    ["-1", "18446744073709551615"],
    ["-1", "18446744073709551615"],
  ],
];
for (const [values, read, warning = /^$/] of columns) {
  test(`a column of ${values.join(" and ")}`, async () => {
    const { rows, warnings } = await csv(`x,y\n${values.map((value) => `"${value}",1\n`).join("")}`);
    assert.equal(
      rows.map(({ x }) => x),
      read,
    );
    assert.match(warnings, warning);
  });
}

test("Excel's Unicode text is tab-separated UTF-16", async () => {
  const content = Buffer.from("\ufeffname\tprice\r\nZoë\t1.5\r\nAl\t\r\n", "utf16le");
  assert.equal((await readContent("a.txt", content)).rows, people);
  await rejects(csv(Buffer.concat([Buffer.from("a\n1\n"), content])), /line 3: it is not valid utf-8/);
});

test("gzipped text is unpacked, in one piece or appended to", async () => {
  const pieces = ["name,price\nZoë,1.5\n", "Al,\n"].map((text) => gzipSync(text));
  assert.equal((await readContent("a.csv.gz", Buffer.concat(pieces))).rows, people);
  assert.equal((await readContent("a.json.gz", gzipSync(orients.split))).rows, people);
  await rejects(readContent("a.csv.gz", pieces[0]!.subarray(0, -9)), /gzip data is damaged or cut short/);
});

test.run();
