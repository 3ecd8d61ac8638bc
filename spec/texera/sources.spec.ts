import { test } from "uvu";
import * as assert from "uvu/assert";
import { both, csv, jsonl } from "./both.ts";
import { failureOf, integers, lines, runDrawing } from "./exports.ts";

both("TextInput gives a row for each line", {
  drawing: { it: lines("a\r\n\nb\n", { attributeName: "", attributeType: null }) },
  rows: [["a"], [""], ["b"]],
  columns: ["line: Utf8"],
});

both("TextInput takes its offset and limit before it reads the type", {
  drawing: { it: lines("title\n 1\n2\nend", { attributeType: "long", fileScanOffset: 1, fileScanLimit: 2 }) },
  rows: [[1], [2]],
  columns: ["line: Int64"],
});

test("TextInput refuses a line that is no integer, instead of rounding it", async () => {
  for (const line of ["1.5", "1,234", "1e3", ""]) {
    const { message } = await failureOf(() => runDrawing({ it: integers(`1\n${line}\n3`) }));
    assert.match(message, `TextInput "it": line 2 is not an integer: "${line}"`);
  }
});

both("TextInput gives a single string whole", {
  drawing: { it: lines("a\nb", { attributeName: "__proto__", attributeType: "single string" }) },
  rows: [["a\nb"]],
  columns: ["__proto__: Utf8"],
});

both("TextInput gives binary whole", {
  drawing: { it: lines("a\nb", { attributeType: "binary" }) },
  rows: [["YQpi"]],
});

both("CSVFileScan gives Texera's types", {
  drawing: { it: csv("sales.csv", { limit: 1 }) },
  rows: [["Oslo", 5, 1.5, true, "2026-01-02T00:00:00.000"]],
  columns: ["city: Utf8", "amount: Int32", "price: Float64", "paid: Bool", "day: Timestamp<MICROSECOND>"],
});

both("CSVFileScan numbers the columns of a file without a header", {
  drawing: { it: csv("bare.txt", { hasHeader: false, customDelimiter: ";", offset: 1 }) },
  rows: [
    [2, "b"],
    [3, "c"],
  ],
  columns: ["column-1: Int32", "column-2: Utf8"],
});

both("CSVFileScan reads UTF-16", {
  drawing: { it: csv("wide.csv", { fileEncoding: "UTF_16" }) },
  rows: [["Ås"]],
});
both("braces in a file's name are no variable", { drawing: { it: csv("{i}.csv") }, rows: [[1]] });

both("JSONLFileScan sorts the columns, and leaves out nested values", {
  drawing: { it: jsonl({ limit: 2 }) },
  rows: [
    [null, 1],
    [true, 2],
  ],
  columns: ["m: Bool", "z: Int32"],
});

both("JSONLFileScan flattens", {
  drawing: { it: jsonl({ flatten: true }) },
  rows: [
    [2, null, "x", null, 1],
    [null, true, "y", "z", 2],
    [0.5, null, null, null, 3],
  ],
  columns: ["a.b: Float64", "m: Bool", "tags1: Utf8", "tags2: Utf8", "z: Int32"],
});

test.run();
