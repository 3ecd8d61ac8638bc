import { test } from "uvu";
import * as assert from "uvu/assert";
import { textsOf } from "../../lib/tables/cell-reader.ts";
import { isJson } from "../../lib/tables/column-types.ts";
import { readContent, rejects } from "./files.ts";

test("a list, JSON Lines and objects one after another give the same rows", async () => {
  const files = [
    ["a.json", '\ufeff[{"a": 1},\r\n {"b": "x"}]'],
    ["a.json", '{"a": 1}\n{\n"b": "x"\n}'],
    ["a.JSONL", '{"a": 1}\r\n\r\n{"b": "x"}'],
    ["a.ndjson", Buffer.from('\ufeff{"a": 1}\n{"b": "x"}\n', "utf16le")],
  ] as const;
  for (const [name, content] of files) {
    assert.equal((await readContent(name, content)).rows, [
      { a: 1, b: null },
      { a: null, b: "x" },
    ]);
  }
});

test("numbers keep their value and their kind, and keys their order", async () => {
  const { rows, names, types } = await readContent(
    "a.jsonl",
    '{"z": 9007199254740993, "2": 1.0, "1": NaN, "__proto__": "007"}\n{"1": "-Infinity"}',
  );
  assert.equal(names, ["z", "2", "1", "__proto__"]);
  assert.equal(types, ["Int64", "Float64", "Float64", "Utf8"]);
  assert.equal(
    rows.map((row) => [row.z, row[1]]),
    [
      ["9007199254740993", "NaN"],
      [null, "-Infinity"],
    ],
  );
});

test("lists and objects of one shape get one type from all rows", async () => {
  const content = '[{"a": [], "b": {"x": 1}}, {"a": [1, null, 2.5], "b": {"x": null}}, {}]';
  assert.equal((await readContent("a.json", content)).types, ["List<Float64>", "Struct<{x:Int32}>"]);
});

test("those that differ are json, and no key is added or lost", async () => {
  const columns = [
    ['{"x":1}', '{"y":[true]}'],
    ['{"x":1,"y":2}', '{"x":1}'],
    ['[{"x":{"k":1}}]', '[{"x":{"k":1,"l":null}}]'],
    ['{"x":1.0}', '{"x":"one"}'],
    ["[1]", '{"__proto__":9007199254740993}'],
    ["{}", "{}"],
  ];
  for (const cells of columns) {
    const { batches, warnings } = await readContent(
      "a.jsonl",
      cells.map((cell) => `{"a":${cell}}`).join("\n"),
    );
    const [column] = batches[0]!.data.children;
    assert.equal([isJson(column!.type), textsOf(column!)], [true, cells]);
    assert.is(warnings.includes("it mixes"), cells[0] === "[1]");
  }
  assert.equal((await readContent("a.json", '[{"a":[NaN,{}]}]')).rows, [{ a: ["NaN", {}] }]);
});

test("a column that turns to text at row 100,000 is json throughout", async () => {
  const { rows, warnings } = await readContent("a.jsonl", `${'{"a":1.50}\n'.repeat(99_999)}{"a":"x"}\n`);
  assert.equal([rows[0], rows.at(-1)], [{ a: 1.5 }, { a: "x" }]);
  assert.match(warnings, /"a" is read as json: it mixes numbers \(line 1\) and text \(line 100000\)/);
});

test("rows inside an object are read with field, which a warning suggests", async () => {
  const content = '{"page": {"n": 1}, "data": [{"a": 1}, {"a": 2}], "next": null}';
  assert.match((await readContent("a.json", content)).warnings, /one row.*set "field" to "data"/);
  assert.equal((await readContent("a.json", content, { field: "data" })).rows, [{ a: 1 }, { a: 2 }]);
  await rejects(readContent("a.json", content, { field: "rows" }), /its keys are "page", "data", "next"/);
});

test("a list of plain values is one column", async () => {
  assert.equal((await readContent("a.json", "[1, null, 2]")).rows, [
    { value: 1 },
    { value: null },
    { value: 2 },
  ]);
  assert.equal((await readContent("a.json", '[null, {"a": 1}]')).rows, [{ a: null }, { a: 1 }]);
});

test("a fault names its line and cause", async () => {
  const faults = [
    ['[{"a": 1},\n{"a": 2},\n]', /line 2, column 9: JSON allows no comma before "]"/],
    ['[{"a": 1,\n"a": 2}]', /line 2, column 1: the key "a" is repeated/],
    ['[{"a": 1},\n{"a": 2}', /line 2, column 9: expected "," or "]" but the file ends/],
    ['[{"a": 1}]\n[{"a": 2}]', /line 2.*expected the end of the file/],
    ['[\n// note\n{"a": 1}]', /line 2.*JSON has no comments/],
    ["[{'a': 1}]", /straight double quotes/],
    ['[{"a": None}]', /true, false and null/],
    ['[{"a": "C:\\data"}]', /\\d is no JSON escape/],
    ['[{"a": "\\ud800"}]', /half of a character/],
    ['[{"a": 1},\n2]', /line 2: the list mixes objects with other values/],
    ["[".repeat(10_000), /nested more than 500 deep/],
    ["", /it is empty/],
  ] as const;
  for (const [content, message] of faults) await rejects(readContent("a.json", content), message);
  await rejects(readContent("a.jsonl", '{"a": 1}\n{"a": '), /line 2.*the file ends/);
  await rejects(readContent("a.jsonl", '[{"a": 1}]'), /Set "format" to "json"/);
});

test.run();
