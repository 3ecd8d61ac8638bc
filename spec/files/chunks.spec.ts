import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { RecordSplitter } from "../../lib/files/csv/record-splitter.ts";
import { JsonRows } from "../../lib/files/json/json-rows.ts";
import { textOf } from "../../lib/files/json/json-shape.ts";

const settings = { seed: 4, numRuns: 1000 };
const cut = (text: string, at: number) => [
  text.slice(0, at % (text.length + 1)),
  text.slice(at % (text.length + 1)),
];

test("CSV records and faults do not depend on where the text is cut", () => {
  const split = (chunks: string[]) => {
    const splitter = new RecordSplitter({
      delimiter: ",",
      quotes: true,
      escape: undefined,
      trim: true,
      skip: 0,
    });
    try {
      const records: unknown[] = [];
      for (const [at, chunk] of [...chunks, ""].entries()) {
        splitter.feed(new TextEncoder().encode(chunk), at === chunks.length);
        while (splitter.next())
          records.push([splitter.record.texts(), splitter.record.line, splitter.trimmedOn]);
      }
      return records;
    } catch (error) {
      return String(error);
    }
  };
  const text = fc.string({
    unit: fc.constantFrom("a", "\\", "\ufeff", ",", '"', " ", "\r", "\n"),
    maxLength: 14,
  });
  fc.assert(
    fc.property(text, fc.nat(), (whole, at) => assert.equal(split(cut(whole, at)), split([whole]))),
    settings,
  );
});

test("JSON rows are those of JSON.parse, wherever the text is cut", () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ maxDepth: 2, stringUnit: "binary" })), fc.nat(), (values, at) => {
      const found: string[] = [];
      const rows = new JsonRows({ format: "json" }, (row) => found.push(textOf([row])));
      for (const chunk of cut(JSON.stringify(values, null, 1), at)) rows.feed(chunk, false);
      rows.feed("", true);
      assert.equal(
        found,
        values.map((value) => JSON.stringify([value])),
      );
    }),
    settings,
  );
});

test.run();
