// What is read from bytes, and written to them, is held to the long way by strings.
import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { byteSource } from "../../lib/files/byte-source.ts";
import { csvEncoding } from "../../lib/files/csv/csv-encoding.ts";
import { ColumnProfile } from "../../lib/files/text/column-profile.ts";
import { utf8Of } from "../../lib/files/text/decode-text.ts";
import { calendarDay } from "../../lib/tables/casting/parse-date.ts";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { Day, Timestamp } from "../../lib/tables/value.ts";

const settings = { seed: 16, numRuns: 2000 };
const bytesOf = (text: string) => new TextEncoder().encode(text);

const texts = [
  fc.stringMatching(/^-?[1-9]\d{0,19}$/),
  fc.stringMatching(/^-?\d{1,4}([.,]\d{3})?$/),
  fc.stringMatching(/^-?\d{1,3}[.,]\d{0,22}$/),
  fc.integer().map((seed) => String(Math.sin(seed) * 10 ** (seed % 12))),
  fc.integer().map((seed) => Math.sin(seed).toFixed(17)),
  fc.stringMatching(/^\d{4}-(0[1-9]|1[0-3])-[0-3]\d$/),
  fc.stringMatching(/^\d{4}-0[1-9]-1\d[T ][0-2]\d:[0-5]\d:[0-6]\d(\.\d{0,10})?(Z|[+-][0-2]\d:[0-6]0)?$/),
];

test("a column gets the same type, warnings and values from bytes as from strings", () => {
  const settled = (observe: (profile: ColumnProfile) => void, decimal: "." | "," | undefined) => {
    const profile = new ColumnProfile("x", { decimal });
    const warnings: string[] = [];
    observe(profile);
    return {
      ...profile.settle({ proven: new Set(), delimiter: ";" }, (text) => warnings.push(text)),
      warnings,
    };
  };
  const column = fc.oneof(...texts.map((text) => fc.array(text, { minLength: 1, maxLength: 4 })));
  const check = (cells: string[], decimal: "." | "," | undefined) => {
    const slow = settled((profile) => cells.forEach((cell) => profile.observe(cell, 1)), decimal);
    const quick = settled(
      (profile) => cells.forEach((cell) => profile.observeBytes(bytesOf(cell), 0, cell.length, 1)),
      decimal,
    );
    assert.equal([quick.type, quick.warnings], [slow.type, slow.warnings]);
    for (const cell of cells) {
      const value = quick.parseBytes?.(bytesOf(cell), 0, cell.length);
      if (value !== undefined) assert.ok(Object.is(value, slow.parse(cell)));
    }
  };
  fc.assert(fc.property(column, fc.constantFrom(undefined, ".", ","), check), settings);
});

test("days are those of the calendar", () => {
  const check = (year: number, month: number, day: number) => {
    const date = new Date(0);
    date.setUTCFullYear(year, month - 1, day);
    assert.is(
      calendarDay(year, month, day),
      date.getUTCDate() === day ? date.getTime() / 86_400_000 : undefined,
    );
  };
  const years = fc.oneof(
    fc.nat(9999),
    fc.nat(99).map((century) => 100 * century),
  );
  fc.assert(
    fc.property(years, fc.integer({ min: 1, max: 12 }), fc.integer({ min: 0, max: 32 }), check),
    settings,
  );
});

test("cells are written the same under a delimiter that has short cuts as under one that has none", () => {
  const row = fc.record({
    integer: fc.oneof(fc.integer(), fc.maxSafeInteger()),
    float: fc.oneof(
      fc.double(),
      fc.tuple(fc.maxSafeInteger(), fc.nat(9)).map(([digits, places]) => (digits % 1e15) / 10 ** places),
      fc.integer().map((cents) => cents / 100),
    ),
    day: fc.integer({ min: -800_000, max: 3_000_000 }).map((day) => new Day(day * 86_400_000)),
    at: fc
      .tuple(
        fc.integer(),
        fc.constantFrom(10n ** 9n, 10n ** 6n, 1000n, 1_000_000_007n),
        fc.constantFrom(null, "UTC"),
      )
      .map(([count, unit, zone]) => new Timestamp(BigInt(count) * unit, zone)),
    text: fc.option(
      fc.string({
        unit: fc.constantFrom(
          "a",
          "1",
          "NA",
          "sep=",
          "é",
          "東",
          "＝",
          "\u3000",
          "\xa0",
          "\ufeff",
          " ",
          '"',
          ";",
          "\n",
          "=",
          "-",
        ),
        maxLength: 3,
      }),
    ),
  });
  const written = (cells: object, delimiter: string) => {
    const batch = batchFromRows([cells]);
    const bytes = csvEncoding.createEncoder(batch.schema, { delimiter }).encode(batch) as Uint8Array;
    return new TextDecoder().decode(bytes).replaceAll(delimiter, ",");
  };
  fc.assert(
    fc.property(row, (cells) => assert.is(written(cells, "|"), written(cells, "§"))),
    settings,
  );
});

test("a character may straddle two chunks", async () => {
  for (let shift = 0; shift < 4; shift++) {
    const text = `${"a".repeat(shift)}${"😀".repeat(70_000)}`;
    let read = "";
    for await (const bytes of utf8Of(byteSource(bytesOf(`\ufeff${text}`)), "utf-8"))
      read += new TextDecoder().decode(bytes);
    assert.ok(read === text);
  }
});

test.run();
