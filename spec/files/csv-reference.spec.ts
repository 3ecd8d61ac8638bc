// Holds our CSV parser to RFC 4180 as a regular expression states it, and to the values that a file was made from.
import { deepStrictEqual } from "node:assert";
import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { RecordSplitter } from "../../lib/files/csv/record-splitter.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { readContent } from "./files.ts";

const delimiters = fc.constantFrom(",", ";", "\t", "§");
const breaks = fc.constantFrom("\n", "\r\n", "\r");
const texts = fc.string({
  unit: fc.constantFrom(...Array.from('ab1,;\t§© "\\\r\n\0\u000bé€😀'), "long enough"),
  maxLength: 6,
});
const quoted = (text: string) => `"${text.replaceAll('"', '""')}"`;

/** Digits alone would claim more than a large float holds. */
const numeral = (float: number) =>
  Object.is(float, -0) ? "-0.0" : Math.abs(float) > 2 ** 53 ? float.toExponential() : String(float);

function reference(text: string, delimiter: string): (string | null)[][] {
  const field = new RegExp(`(?:"((?:[^"]|"")*)"|([^${delimiter}\r\n]*))(${delimiter}|\r\n|\r|\n|$)`, "y");
  const records: (string | null)[][] = [];
  for (let isOpen = false; isOpen || field.lastIndex < text.length;) {
    const [, within, bare, end] = field.exec(text)!;
    if (!isOpen) records.push([]);
    records.at(-1)!.push(within?.replaceAll('""', '"') ?? (bare || null));
    isOpen = end === delimiter;
  }
  return records;
}

test("records are those of the grammar, wherever the bytes are cut", () => {
  const field = fc.oneof(
    texts.map(quoted),
    texts.map((text) => text.replace(/(?<=^|[,;\t§\r\n])"+/g, "")),
  );
  const file = delimiters.chain((delimiter) =>
    fc
      .array(fc.tuple(field, fc.oneof(fc.constant(delimiter), breaks)), { maxLength: 12 })
      .map((parts) => ({ delimiter, parts: parts.flat() })),
  );
  fc.assert(
    fc.property(file, fc.boolean(), fc.integer({ min: 1, max: 40 }), ({ delimiter, parts }, isCut, size) => {
      const text = (isCut ? parts.slice(0, -1) : parts).join("");
      const bytes = new TextEncoder().encode(text);
      const splitter = new RecordSplitter({ delimiter, quotes: true, escape: '"', trim: false, skip: 0 });
      const records = [];
      for (let at = 0; at < bytes.length + size; at += size) {
        splitter.feed(bytes.subarray(at, at + size), at >= bytes.length);
        while (splitter.next()) records.push(splitter.record.texts());
      }
      assert.equal(records, reference(text, delimiter));
    }),
    { seed: 16, numRuns: 2000 },
  );
});

test("a file gives the values that it was written from", async () => {
  const dates = fc.date({ min: new Date("1000-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });
  const row = fc.record({
    text: texts.map((text) => `x${text}`),
    integer: fc.option(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)),
    float: fc.option(
      fc.oneof(
        fc.double({ noNaN: true }),
        fc.integer().map((n) => n / 7),
        fc.integer().map((n) => n / 100),
      ),
    ),
    day: fc.option(dates.map((date) => date.toISOString().slice(0, 10))),
    flag: fc.option(fc.boolean()),
  });
  const first = { text: "x", integer: 1n, float: 0.5, day: "2026-01-02", flag: true };
  await fc.assert(
    fc.asyncProperty(
      fc.array(row),
      fc.constantFrom(",", ";", "\t"),
      breaks,
      fc.boolean(),
      async (more, delimiter, end, quotesAll) => {
        const rows = [first, ...more];
        const cell = (value: unknown) => {
          const text =
            typeof value === "number"
              ? numeral(value)
              : String((value as string | bigint | boolean | null) ?? "");
          return quotesAll || /[\s",;]/.test(text) ? quoted(text) : text;
        };
        const lines = [Object.keys(first), ...rows.map(Object.values)].map((cells) =>
          cells.map(cell).join(delimiter),
        );
        const { batches } = await readContent("a.csv", lines.join(end) + end, { escape: '"' });
        const found = rowsOf(batches).map(({ text, integer, float, day, flag }) => ({
          text,
          integer: integer === null ? null : BigInt(integer as number),
          float,
          day: (day as Date | null)?.toISOString().slice(0, 10) ?? null,
          flag,
        }));
        deepStrictEqual(
          found,
          rows.map((each) => ({ ...each })),
        );
      },
    ),
    { seed: 16, numRuns: 150 },
  );
});

test.run();
