import { test } from "uvu";
import * as assert from "uvu/assert";
import { byteSource } from "../../lib/files/byte-source.ts";
import type { ReadOptions } from "../../lib/files/file-properties.ts";
import { loadSheet } from "../../lib/files/xlsx/load-sheet.ts";
import { numberCell } from "../../lib/files/xlsx/number-cell.ts";
import { readContent, rejects } from "./files.ts";
import { workbook, zip } from "./workbook.ts";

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
  for (const warning of [...expected, /"n" has text such as "12"/, /"zip"/]) assert.match(warnings, warning);
});

test("text may be a date, but is a number only among numbers, and only in one reading", async () => {
  const { rows, warnings } = await xlsx(
    workbook({
      First: [
        ["day ", "id", "n"],
        ["4 Mar 2026", "12", "4.000"],
        ["2026-03-05", "13", 5],
      ],
    }),
  );
  assert.equal(rows[0], { day: "2026-03-04", id: "12", n: "4.000" });
  assert.match(warnings, /"id" has text such as "12", so it is read as text[^]*"n" has text/);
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
  await rejects(xlsx(zip([["xl/0.xml", " ".repeat(101 * 2 ** 20)]])), /unpacks to over 100 MiB/);
});

test("a cancel does not wait for the workbook to open", async () => {
  const source = byteSource(workbook({ First: [[1]] }));
  let reads = 0;
  const read = (start: number, end: number) =>
    reads++ === 0 ? source.read(start, end) : Promise.reject(new Error("cancelled"));
  await rejects(loadSheet({ ...source, read }, undefined), /cancelled/);
});

test.run();
