import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { byteSource } from "../../lib/files/byte-source.ts";
import type { ReadOptions } from "../../lib/files/file-properties.ts";
import { codecs } from "../../lib/files/codecs.ts";
import { numberCell } from "../../lib/files/xlsx/number-cell.ts";
import { openWorkbook } from "../../lib/files/xlsx/open-workbook.ts";
import { sheetRows } from "../../lib/files/xlsx/sheet-rows.ts";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { toJson } from "../../lib/tables/to-json.ts";
import { Day, Decimal, Timestamp } from "../../lib/tables/value.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { contextIn, readContent, readPath, rejects, writePath } from "./files.ts";
import { type Cell, workbook, zip } from "./workbook.ts";

process.env.TZ = "America/New_York";
const xlsx = (content: string | Uint8Array, options?: ReadOptions) => readContent("a.xlsx", content, options);

test("cells keep their kinds, below a title and beside a margin", async () => {
  const { rows, types, warnings } = await xlsx(
    workbook({
      Sales: [
        ["Sales in March"],
        [null, "zip", "code", "day", "at", "n", "price", "paid"],
        [null, "02134", [501, "00000"], [46_085, 14], [46_085.5, 22], 1, 1.5, true],
        [null, "94110", [10_001, "00000"], [46_086, 31], [46_086, 22], 2, 2, false],
        [null, "10115", null, { xml: 't="d" s="2"><v>2026-07-04</v>' }],
      ],
    }),
  );
  assert.equal(types, ["Utf8", "Utf8", "Date32<DAY>", "Timestamp<MICROSECOND>", "Int32", "Float64", "Bool"]);
  assert.equal(rows.map(Object.values), [
    ["02134", "00501", "2026-03-04", "2026-03-04T12:00:00.000", 1, 1.5, true],
    ["94110", "10001", "2026-03-05", "2026-03-05T00:00:00.000", 2, 2, false],
    ["10115", null, "2026-07-04", null, null, null, null],
  ]);
  assert.match(warnings, /line 2 is taken as the header.*"Sales in March"/);
});

test("a title is left out above two names, and above years or dates", async () => {
  const names = async (...rows) => (await xlsx(workbook({ Sales: rows }))).names;
  assert.equal(await names(["Shops"], ["name", "city"], ["a", "Oslo"]), ["name", "city"]);
  assert.equal(await names(["Sales"], ["shop", 2025, [46_085, 14]], ["a", 1, 2]), [
    "shop",
    "2025",
    "2026-03-04",
  ]);
  assert.equal(await names([null, "city"], ["a", "Oslo"], ["b", "Rome"]), ["column1", "city"]);
  assert.equal(await names(["shop"], ["a", 1, 2], ["b", 3, 4]), ["shop", "column2", "column3"]);
});

test("a number is what its format makes of it", () => {
  const cells: [number, string | undefined, string][] = [
    [59, "yyyy-mm-dd", "1900-02-28"],
    [61, "d-mmm", "1900-03-01"],
    [46_085.25, "m/d/yy", "2026-03-04T06:00:00.000"],
    [0.395_833_333_333_333_3, "h:mm AM/PM", "09:30:00"],
    [2.5, "[h]:mm", "60:00:00"],
    [21_340_001, "00000\\-0000", "02134-0001"],
    [0.125, "0.0%", "0.125"],
    [3, '0 "days"', "3"],
    [2 ** 60, undefined, "1.152921504606847e+18"],
  ];
  for (const [number, format, text] of cells) assert.is(numberCell(number, format, false)[0], text);
});

test("what is left out or in doubt is reported", async () => {
  const content = workbook(
    {
      First: [
        ["day", "n", "zip", "sum"],
        [[0, 14], "12", "02134", { xml: 't="e"><v>#DIV/0!</v>' }],
        [],
        [null, 3, 94_110, { xml: "><f>1+1</f>" }],
      ],
      Second: [["x"], [1]],
    },
    { properties: 'date1904="1"', after: '<mergeCells><mergeCell ref="A2:A4"/></mergeCells>' },
  );
  const { rows, warnings } = await xlsx(content);
  assert.equal(rows, [
    { day: "1904-01-01", n: 12, zip: "02134", sum: null },
    { day: null, n: 3, zip: "94110", sum: null },
  ]);
  const expected = [
    /only "First" is read/,
    /D2 \(#DIV\/0!\)/,
    /saved result.*D4/,
    /merged.*A2:A4/,
    /1 blank row/,
  ];
  for (const warning of expected) assert.match(warnings, warning);
});

test("text with one reading gets its type, also beside cells that are stored as numbers", async () => {
  const first = async (...rows) => {
    const { rows: read, warnings } = await xlsx(workbook({ First: rows }));
    return [read.map(Object.values), warnings] as const;
  };
  const [german] = await first(
    ["day ", "id", "sum", "units"],
    ["14/03/2026", "12", "1.362,55", "1.693"],
    [[46_085, 14], "13", 1.234, 5],
  );
  assert.equal(german, [
    ["2026-03-14", 12, 1362.55, 1693],
    ["2026-03-04", 13, 1.234, 5],
  ]);
  const [rows, warnings] = await first(["stored", "n"], [1.234, "4.000"], [2.5, 5]);
  assert.equal(rows[0], [1.234, "4.000"]);
  assert.match(warnings, /^[^\n]*"n" stays text.*"decimal"[^\n]*$/);
});

test("other programs' spellings of a workbook give the same rows", async () => {
  const sheets = {
    First: [
      ["item", "due"],
      ["rent", [43_890, 14]],
    ] as Cell[][],
  };
  const respellings = [
    (xml: string) => xml.replace(/ r="\w+"/g, ""),
    (xml: string) => xml.replace("xmlns:r=", "xmlns:rel=").replace("r:id", "rel:id"),
    (xml: string) => xml.replace(/<(\/?)(?!Rel)(?=\w)/g, "<$1x:").replace("xmlns=", "xmlns:x="),
    (xml: string) => xml.replace('Target="0', 'Target="/xl/0'),
    (xml: string) =>
      xml.replace("<t>rent</t>", "<r><t>re</t></r> <r><t>_x006E_t</t></r><rPh><t>aid</t></rPh>"),
  ];
  for (const respell of respellings) {
    const { rows } = await xlsx(workbook(sheets, { properties: 'date1904="true"', respell }));
    assert.equal(rows, [{ item: "rent", due: "2024-03-01" }]);
  }
});

test("shared texts are looked up, and a column may begin far down", async () => {
  const rows = Array.from({ length: 300 }, (_, at): Cell[] => [
    { xml: `t="s"><v>${Math.min(at, 1)}</v>` },
    at === 299 ? 7 : null,
  ]);
  const { rows: read } = await xlsx(workbook({ First: rows }, { texts: ["name", "A &amp; B"] }));
  assert.equal(read.at(-1), { name: "A & B", column2: 7 });
  await rejects(xlsx(workbook({ First: rows }, { texts: ["name"] })), /damaged.*A2 has no value/);
});

test("write gives cells their types, and makes text of what Excel would change", async () => {
  const row = {
    n: 1,
    float: 0.1 + 0.2,
    flag: true,
    day: new Day("2026-03-04"),
    at: new Timestamp(1_700_000_000_123_000_000n, null),
    price: new Decimal(1250n, 2),
    formula: "=1+1",
    odd: " _x0041_\r\n\u0001<\uffff",
    long: 9_007_199_254_740_993n,
    old: new Day("1899-01-01"),
    utc: new Timestamp(1000n, "UTC"),
    nan: NaN,
  };
  const folder = temporaryFolder();
  await writePath(contextIn(folder), "a.xlsx", [batchFromRows([row])]);
  const book = await openWorkbook(byteSource(readFileSync(join(folder, "a.xlsx"))));
  const [, { cells }] = (await sheetRows(book, book.sheets[0]!).next()).value;
  assert.is(cells.map(([, , isText]) => Number(isText)).join(""), "000000111111");
  assert.equal((await readPath(folder, "a.xlsx")).rows, [toJson({ ...row, price: 12.5 })]);
  const writing = (rows: object[]) => writePath(contextIn(folder), "b.xlsx", [batchFromRows(rows)]);
  await rejects(writing([{ note: "x".repeat(32_768) }]), /Column "note": a cell holds 32,767/);
  assert.equal(readdirSync(folder), ["a.xlsx"]);
});

test("sheet takes a name or a number", async () => {
  const content = workbook({ First: [["x"], [1]], Second: [["note"], ["y"], ["2"]] });
  const { rows, warnings } = await xlsx(content, { sheet: "Second", skip: 1, types: { y: "integer" } });
  assert.equal([rows, warnings], [[{ y: 2 }], ""]);
  assert.equal((await xlsx(content, { sheet: 1 })).rows, [{ x: 1 }]);
  await rejects(
    xlsx(content, { sheet: "Third" }),
    /a\.xlsx": "sheet" is "Third", but its sheets are "First", "Second"/,
  );
});

test("what is no workbook, or too large a one, is refused by its cause", async () => {
  await rejects(xlsx("a,b\n1,2\n"), /not an Excel workbook/);
  await rejects(xlsx(Buffer.from("d0cf11e0a1b11ae1", "hex")), /password/);
  await rejects(xlsx(workbook({ First: [[1]] }).subarray(0, 200)), /damaged/);
  await rejects(xlsx(zip([["a.txt", "x"]])), /lacks _rels/);
  await rejects(xlsx(workbook({ First: [["x".repeat(5 * 2 ** 20)]] })), /a cell is over 4 MiB/);
  const stating = (size: number) => {
    const content = workbook({ First: [["a"], [1]] });
    content.writeUInt32LE(size, content.lastIndexOf("PK\x01\x02") + 24);
    return xlsx(content);
  };
  await rejects(stating(2 ** 29), /unpacks to more than 256 MiB/);
  await rejects(stating(20), /damaged/);
});

test("a long sheet looks out for a cancel", async () => {
  const source = byteSource(workbook({ First: Array.from({ length: 20_000 }, () => ["x"]) }));
  const reader = (await codecs.xlsx.reader())({ format: "xlsx" });
  let looks = 0;
  const read = (start: number, end: number) =>
    end === 1 && ++looks > 10 ? Promise.reject(new Error("cancelled")) : source.read(start, end);
  await rejects(
    reader.survey({ ...source, read }, () => {}),
    /cancelled/,
  );
});

test.run();
