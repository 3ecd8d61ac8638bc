import { test } from "uvu";
import * as assert from "uvu/assert";
import type { ReadOptions } from "../../lib/files/file-properties.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { readContent, readPath, rejects } from "./files.ts";

const csv = (content: string | Uint8Array, options?: ReadOptions) => readContent("a.csv", content, options);

const clean = "item,price,stock\nCafé €,1.5,3\nTea,-20.25,40\n";
const cleanRows = [
  { item: "Café €", price: 1.5, stock: 3 },
  { item: "Tea", price: -20.25, stock: 40 },
];
const utf16 = (text: string) => Buffer.from(text, "utf16le");

const saved: [what: string, content: string | Uint8Array, warning?: RegExp][] = [
  ["a byte order mark", `\ufeff${clean}`],
  ["UTF-16", utf16(`\ufeff${clean}`)],
  ["big-endian UTF-16", utf16(`\ufeff${clean}`).swap16()],
  ["CRLF", clean.replaceAll("\n", "\r\n")],
  ["CR", clean.replaceAll("\n", "\r")],
  ["no last line end", clean.trimEnd()],
  ["blank lines", `\n${clean.replaceAll("\n", "\n \n")}`],
  ["rows of bare delimiters", `${clean},,\n,,\n`, /left out 2 blank rows \(the first on line 4\)/],
  ["a delimiter after every line", clean.replaceAll("\n", ",\n")],
  ["a delimiter after the rows only", clean.replace(/(\d)\n/g, "$1,\n")],
  ["tabs", clean.replaceAll(",", "\t")],
  ["bars", clean.replaceAll(",", "|")],
  ["semicolons and decimal commas", clean.replaceAll(",", ";").replaceAll(".", ",")],
  ["a sep= line", `sep=;\n${clean.replaceAll(",", ";")}`],
  ["every field in quotes", clean.replace(/[^,\n]+/g, '"$&"')],
  ["a space after each comma", clean.replaceAll(",", ", "), /dropped the spaces.*"trim"/],
  ["a typographic minus", clean.replace("-", "\u2212")],
  ["a title", `Price list\n${clean}`, /line 2 is taken as the header.*"Price list".*"skip"/],
  ["a title as Excel pads it", `Price list,,\n,,\n${clean}`, /line 3 is taken as the header/],
  ["export details", `Shop,North\nExported,2026-01-05\n\n${clean}`, /line 4 is taken as the header/],
  [
    "a title above semicolons",
    `Prices, north\n\n${clean.replaceAll(",", ";").replaceAll(".", ",")}`,
    /line 3/,
  ],
];
for (const [what, content, warning = /^$/] of saved) {
  test(`a file with ${what} gives the clean file's rows`, async () => {
    const { rows, warnings } = await csv(content);
    assert.equal(rows, cleanRows);
    assert.match(warnings, warning);
  });
}

test("quotes hold delimiters, quotes and line breaks, and tell empty text from null", async () => {
  const { rows } = await csv('a,b\n"x,""y""\r\nz",""\n,5" nail\n"Big Al" Jones," b "\n');
  assert.equal(rows, [
    { a: 'x,"y"\r\nz', b: "" },
    { a: null, b: '5" nail' },
    { a: '"Big Al" Jones', b: " b " },
  ]);
});

test("empty and repeated names become names of their own", async () => {
  const { names, warnings } = await csv(",a,a,a_2,__proto__\n1,2,3,4,5\n");
  assert.equal(names, ["column1", "a", "a_3", "a_2", "__proto__"]);
  assert.match(warnings, /column 3 is called "a_3"/);
});

test("a column whose type changes at row 100,000 has one type in every batch", async () => {
  const { batches, warnings } = await csv(`a,b,c\n${"1,2,3\n".repeat(99_999)}1.5,n/a,9007199254740993\n`);
  assert.equal(
    batches.map(({ numRows }) => numRows),
    [65_536, 34_464],
  );
  for (const { schema } of batches)
    assert.equal(schema.fields.map(String), ["a: Float64", "b: Utf8", "c: Int64"]);
  assert.match(warnings, /"b" stays text, because "n\/a" on line 100001 is not a number.*"nulls"/);
});

const columns: [values: string[], type: string, read: unknown[], warning?: RegExp][] = [
  [["007", "12"], "Utf8", ["007", "12"]],
  [["+4930123", "+4930124"], "Utf8", ["+4930123", "+4930124"]],
  [["-9223372036854775808", "1"], "Int64", ["-9223372036854775808", 1]],
  [["18446744073709551615", "1"], "Uint64", ["18446744073709551615", 1]],
  [["9007199254740993", "0.5"], "Decimal[38e+1]", ["9007199254740993.0", "0.5"]],
  [["0.30000000000000004", "0.10000000000000001"], "Float64", [0.1 + 0.2, 0.1]],
  [["NaN", "-inf", "1e3"], "Float64", ["NaN", "-Infinity", 1000]],
  [["1e999", "1"], "Utf8", ["1e999", "1"], /"1e999" on line 2/],
  [["1,234.50", "7"], "Float64", [1234.5, 7]],
  [["1,234", "5,678"], "Utf8", ["1,234", "5,678"], /more than one way.*"decimal"/],
  [["2,500,000", "640,000"], "Int32", [2_500_000, 640_000]],
  [["7.25-", "１３６２．５５"], "Float64", [-7.25, 1362.55]],
  [["1 234", "12"], "Int32", [1234, 12]],
  [["612 345 678"], "Utf8", ["612 345 678"], /"decimal"/],
  [["1.234", "1,234"], "Utf8", ["1.234", "1,234"], /"decimal"/],
  [["192.168.100.200"], "Utf8", ["192.168.100.200"], /"decimal"/],
  [["(1.5)", "(2.5)"], "Utf8", ["(1.5)", "(2.5)"], /more than a plain number/],
  [["TRUE", "false"], "Bool", [true, false]],
  [["2024-02-29", "0099/12/31"], "Date32<DAY>", ["2024-02-29", "0099-12-31"]],
  [["2024-02-29", "2023-02-29"], "Utf8", ["2024-02-29", "2023-02-29"], /line 3 is not a date/],
  [["03/04/2026"], "Utf8", ["03/04/2026"], /set "dates" to "dmy" or "mdy"/],
  [["02/04/2026", "14/03/2026"], "Date32<DAY>", ["2026-04-02", "2026-03-14"]],
  [
    ["3/14/2026 9:05", "2/4/2026"],
    "Timestamp<MICROSECOND>",
    ["2026-03-14T09:05:00.000", "2026-02-04T00:00:00.000"],
  ],
  [["01.01.2026"], "Date32<DAY>", ["2026-01-01"]],
  [["14/03/2026", "03/14/2026"], "Utf8", ["14/03/2026", "03/14/2026"], /line 3 .* another order/],
  [["1969-12-31 23:59:59.123456789"], "Timestamp<NANOSECOND>", ["1969-12-31T23:59:59.123456789"]],
  [["2026-01-01T00:30+01:00"], "Timestamp<MICROSECOND, UTC>", ["2025-12-31T23:30:00.000Z"]],
  [["2026-01-01T00:30Z", "2026-01-01T00:30"], "Utf8", ["2026-01-01T00:30Z", "2026-01-01T00:30"], /time zone/],
];
for (const [values, type, read, warning = /^$/] of columns) {
  test(`a column of ${values.join(" and ")} is ${type}`, async () => {
    const { rows, types, warnings } = await csv(`x,y\n${values.map((value) => `"${value}",1\n`).join("")}`);
    assert.equal([types?.[0], rows.map(({ x }) => x)], [type, read]);
    assert.match(warnings, warning);
  });
}

test("other columns tell what 1,234, 1.234 and 03/04/2026 mean, unless they disagree", async () => {
  const { rows, warnings } = await csv("a;b;c\n1,234;1.234;0,5\n");
  assert.equal(rows, [{ a: 1.234, b: 1234, c: 0.5 }]);
  assert.match(warnings, /"1,234" in column "a" is read with ","[^]*"1.234" in column "b" is read with ","/);
  assert.equal((await csv('a,b\n"1,234",0.5\n')).rows, [{ a: 1234, b: 0.5 }]);
  assert.equal((await csv('a,b\n1.234,"1.362,55"\n')).rows, [{ a: 1234, b: 1362.55 }]);
  assert.equal((await csv('a,b\n1.234,"1,2"\n')).rows, [{ a: 1.234, b: "1,2" }]);
  assert.equal((await csv("a;b;c\n1.234;0,5;0.5\n")).rows, [{ a: "1.234", b: 0.5, c: 0.5 }]);
  assert.equal((await csv("a,b\n03/04/2026,14/04/2026\n")).rows, [{ a: "2026-04-03", b: "2026-04-14" }]);
  assert.is((await csv("a,b,c\n03/04/2026,14/04/2026,04/14/2026\n")).rows[0]!.a, "03/04/2026");
});

test("options settle what is ambiguous", async () => {
  const first = async (content: string | Uint8Array, options: ReadOptions) =>
    (await csv(content, options)).rows[0];
  assert.equal(await first("a\n03/04/2026\n", { dates: "dmy" }), { a: "2026-04-03" });
  assert.equal(await first("a\n03/04/2026 9:05\n", { dates: "mdy" }), { a: "2026-03-04T09:05:00.000" });
  assert.equal(await first("a\n3 Apr 2026\n", { dates: "dmy" }), { a: "2026-04-03" });
  assert.equal(await first("a,b\nNA,1\n2,1\n", { nulls: ["NA"] }), { a: null, b: 1 });
  assert.equal(await first("1,2\n", { header: false }), { column1: 1, column2: 2 });
  assert.equal(await first('"title\nx,y\na,b\n', { skip: 1 }), { x: "a", y: "b" });
  assert.equal(await first("a:b,c\n1:x,y\n", { delimiter: ":" }), { a: 1, "b,c": "x,y" });
  assert.equal(await first('a,b\n"x, y\n', { quotes: false, trim: false }), { a: '"x', b: " y" });
  assert.equal(await first("a,b\n,\n1,2\n", { blankRows: "keep" }), { a: null, b: null });
  assert.equal(await first(Buffer.from("a\n\xc4\xe0\n", "latin1"), { encoding: "windows-1251" }), {
    a: "Да",
  });
  const types = { a: "text", b: "integer", c: "decimal", d: "boolean" };
  assert.equal(await first("a,b,c,d\n1.50,007,1.50,yes\n", { types }), {
    a: "1.50",
    b: 7,
    c: "1.50",
    d: true,
  });
});

test("nulls takes a quoted empty field, in text too", async () => {
  assert.equal((await csv('a,b\n"",1\nx,""\n', { nulls: [""] })).rows, [
    { a: null, b: 1 },
    { a: "x", b: null },
  ]);
});

test("types takes the widths that cast does", async () => {
  assert.equal((await csv("a,b\n1,2\n", { types: { a: "int64", b: "int32" } })).types, ["Int64", "Int32"]);
  await rejects(csv("a\n2147483648\n", { types: { a: "int32" } }), /"a" cannot be read as int32.*32 bits/);
});

test("one column stays one column, and its blank lines are nulls", async () => {
  assert.equal((await csv("note\na;b\nc;d\n")).rows, [{ note: "a;b" }, { note: "c;d" }]);
  const { rows, warnings } = await csv("n\n1\n\n2\n\n");
  assert.equal(rows, [{ n: 1 }, { n: null }, { n: 2 }]);
  assert.match(warnings, /left out 1 blank row \(line 5\)[^]*read 1 blank line \(line 3\) as null/);
});

test("commas in names and numbers do not outvote semicolons or tabs", async () => {
  const { rows, warnings } = await csv("price, EUR;mass, kg\n1,5;2,5\n");
  assert.equal(rows, [{ "price, EUR": 1.5, "mass, kg": 2.5 }]);
  assert.match(warnings, /split at ";", though "," would fit too/);
  assert.equal((await readContent("a.tsv", "x, y, z\tn\na, b, c\t1\n")).rows, [
    { "x, y, z": "a, b, c", n: 1 },
  ]);
});

test("a title above semicolons and nothing but text is pointed out", async () => {
  assert.match((await csv("Staff\nname;town\nAnn;Oslo\n")).warnings, /one column.*";".*"skip"/);
});

test("short rows and totals are kept, with a warning", async () => {
  const { rows, warnings } = await csv("a,b\nx,1\ny\nTotal,1\n");
  assert.equal(rows.slice(1), [
    { a: "y", b: null },
    { a: "Total", b: 1 },
  ]);
  assert.match(warnings, /1 short row \(line 3\)[^]*line 4 \("Total"\) looks like a row of totals/);
});

test("a header alone keeps its columns, and an empty file has none", async () => {
  const { names, rows } = await csv("a,b\n");
  assert.equal([names, rows], [["a", "b"], []]);
  assert.match((await csv("")).warnings, /it is empty/);
});

test("a fault names the file, the line and the cause", async () => {
  await rejects(
    csv('a,b\n"1\n1",2\n1,2,3\n1,2\n'),
    /a\.csv", line 4: the row has 3 fields where the first row has 2/,
  );
  await rejects(csv('a,b\n1,2\n"3,4\n'), /line 3: a quote opens here and is never closed/);
  await rejects(csv('a,b\n"1,2\n"3",4\n'), /line 2: text follows a field's closing quote/);
  await rejects(csv("Title\na,b\nx,y\n"), /line 2: .*"skip"/);
  await rejects(csv("price\n1,5\n2,5\n"), /line 2: .*"delimiter"/);
  await rejects(
    csv("a\n1\n1.5\n", { types: { a: "integer" } }),
    /line 3: "1.5" in column "a" is not an integer/,
  );
  await rejects(csv("a\n1\n", { types: { b: "text" } }), /"types" names "b", but the columns are "a"/);
  await rejects(csv("```\na,b\n```\n"), /code fence/);
  await rejects(csv("PK\x03\x04"), /Excel workbook/);
  await rejects(csv("a", { encoding: "klingon" }), /"klingon" is unknown/);
  await rejects(readPath(temporaryFolder(), "a.csv"), /a\.csv": there is no such file/);
});

test("no encoding is guessed, and a byte order mark comes before the option", async () => {
  const polish = Buffer.from("a\nx\nWa\xb3\xeasa\n", "latin1");
  await rejects(csv(polish), /line 3: it is not valid utf-8. Set "encoding".*windows-1252/);
  assert.equal((await csv(polish, { encoding: "windows-1250" })).rows[1], { a: "Wałęsa" });
  const western = Buffer.from(clean.replace("€", "\x80"), "latin1");
  assert.equal((await csv(western, { encoding: "windows-1252" })).rows, cleanRows);
  assert.equal((await csv(`\ufeff${clean}`, { encoding: "windows-1252" })).rows, cleanRows);
  await rejects(csv(utf16(clean)), /line 1: .*NUL.*"utf-16le"/);
  assert.equal((await csv(utf16(clean), { encoding: "utf-16le" })).rows, cleanRows);
  assert.equal((await csv("a,b\n\0,t\nz,\0\n")).rows.map(Object.values), [
    ["\0", "t"],
    ["z", "\0"],
  ]);
});

test("a header that comes again is left out after a byte order mark, and is data without one", async () => {
  const marked = await csv('\ufeff"name",n\nAl,1\n\ufeff"name",n\nBo,2\n\ufeff"Cy",3\n');
  assert.equal(marked.rows, [
    { name: "Al", n: 1 },
    { name: "Bo", n: 2 },
    { name: "Cy", n: 3 },
  ]);
  assert.match(marked.warnings, /2 byte order marks \(the first on line 3\)/);
  const { rows, warnings } = await csv("name,city\nAl,Rome\nname,city\nBo,Oslo\n");
  assert.is(rows.length, 3);
  assert.match(warnings, /1 row \(line 3\) as data, though the same as the header/);
});

test.run();
