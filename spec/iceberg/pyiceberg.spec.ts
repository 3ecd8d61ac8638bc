import { renameSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore, listTables } from "../../lib/iceberg/index.ts";
import { run, tableOf } from "../../lib/index.ts";
import { withPrograms } from "../support/programs.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { everyType } from "./every-type.ts";
import { readWithPyiceberg } from "./pyiceberg.ts";
import { failAt, nested, numbers, plain, rejection, visiting } from "./workflows.ts";

const { test, paths } = withPrograms(suite("pyiceberg"), ["pyiceberg"]);
const read = async (folder: string) => readWithPyiceberg(paths.pyiceberg, await listTables(folder));

test("it reads every table of a nested run, also after the store has moved", async () => {
  const folder = temporaryFolder();
  const [first, moved] = [join(folder, "first"), join(folder, "moved é #1%20")];
  const { outputs } = plain(await run(nested(3, 4), { store: icebergStore(first, { commitEvery: 0 }) }));
  renameSync(first, moved);
  await run(nested(3, 4), { store: icebergStore(moved) });
  const tables = await read(moved);

  for (const id of ["outerEnd", "sum", "value"]) assert.equal(tables[`result:${id}`].rows, outputs[id]);
  const { types, snapshots, counted } = tables["result:outerEnd"];
  assert.equal(types, { a: "int", b: "int", v: "double", total: "int", name: "string", round: "int" });
  assert.equal([snapshots, counted], [1, 12]);
  assert.equal(tables["state:innerEnd"].types, {
    content: "string",
    loop_counter: "int",
    loop_start_id: "string",
  });
  assert.equal(tables["state:innerEnd"].rows, [
    { content: '{"iteration":2}', loop_counter: 0, loop_start_id: "outer" },
  ]);
  assert.equal(JSON.parse(tables["input-state:inner"].rows[0].content), {
    language: "javascript",
    variables: { j: 4, total: ["bigint", "18"] },
  });
});

test("it reads just the committed rows of a run that failed", async () => {
  const folder = temporaryFolder();
  await rejection(run(visiting(30, failAt(21)), { store: icebergStore(folder, { commitEvery: 0 }) }));
  assert.equal((await read(folder))["result:end"].rows, numbers(21));
});

test("it reads every type as the manual says, and tables without rows or columns", async () => {
  const folder = temporaryFolder();
  const operators = {
    none: { type: "values", rows: [] },
    empty: { type: "range", count: 0 },
    odd: { type: "values", rows: [{ "a b": 1, "a.b": 2, "1": 3 }] },
    all: { type: "script", input: "none", code: () => tableOf([everyType]) },
  };
  await run({ operators, outputs: Object.keys(operators) }, { store: icebergStore(folder) });
  const tables = await read(folder);
  assert.equal([tables["result:none"].rows, tables["result:empty"].rows], [[], []]);
  assert.equal(tables["result:empty"].types, { n: "int" });
  assert.equal(tables["result:odd"].rows, operators.odd.rows);

  const { types, rows } = tables["result:all"];
  assert.ok(Object.values(rows[1]).every((cell) => cell === null));
  assert.equal(
    Object.fromEntries(Object.keys(types).map((name) => [name, [types[name], rows[0][name], rows[2][name]]])),
    {
      nothing: ["string", null, null],
      bool: ["boolean", true, false],
      int8: ["int", -128, 127],
      uint16: ["int", 0, 65_535],
      int32: ["int", -1, 2],
      uint32: ["long", 0, 2 ** 32 - 1],
      int64: ["long", -(2 ** 63), 2 ** 53],
      uint64: ["decimal(20, 0)", "0", "18446744073709551615"],
      half: ["float", 1.5, -0.25],
      single: ["float", 1.5, "inf"],
      double: ["double", -0, "NaN"],
      decimal: ["decimal(5, 2)", "19.90", "-0.01"],
      wide: ["string", `1${"0".repeat(43)}.00`, "-0.05"],
      narrow: ["decimal(10, 1)", "1.5", "-0.5"],
      hundreds: ["string", "15E2", "-5E2"],
      text: ["string", "é😀", ""],
      binary: ["binary", String.raw`b'\x00\xff'`, "b''"],
      fixed: ["fixed[2]", String.raw`b'\x01\x02'`, String.raw`b'\x03\x04'`],
      day: ["date", "1969-12-31", "2024-10-04"],
      date64: ["date", "1970-01-01", "1970-01-02"],
      seconds: ["time", "00:00:00", "23:59:59"],
      millis: ["timestamptz", "1969-12-31 23:59:59.999000+00:00", "2023-11-14 22:13:20.123000+00:00"],
      round: ["timestamp", "1970-01-01 00:00:00.000001", "1969-12-31 23:59:59.999998"],
      nanos: ["long", 1, -1],
      duration: ["long", 1, -1],
      interval: [
        "fixed[8]",
        String.raw`b'\x01\x00\x00\x00\x02\x00\x00\x00'`,
        String.raw`b'\x03\x00\x00\x00\x04\x00\x00\x00'`,
      ],
      list: ["list<int>", [1, null], []],
      pair: ["list<int>", [1, 2], [3, 4]],
      struct: [
        "struct<34: x: optional int, 35: tags: optional list<string>>",
        { x: 1, tags: ["a"] },
        { x: null, tags: null },
      ],
      bare: ["boolean", true, true],
      map: ["map<string, long>", [["k", 1]], []],
    },
  );
});

test("it reads json as its text, and a name with a dot beside a struct of that path", async () => {
  const folder = temporaryFolder();
  const operators = {
    json: { type: "values", rows: [{ v: { a: 1 } }, { v: [true] }, { v: null }] },
    dotted: { type: "values", rows: [{ "a.b": 1, a: { b: 2, "c.element": 3, c: [4] }, "a.d": 5 }] },
  };
  const { outputs } = plain(await run({ operators }, { store: icebergStore(folder) }));
  const again = plain(await run({ operators }, { store: icebergStore(folder) })).outputs;
  for (const each of [outputs, again])
    assert.equal(each, { json: operators.json.rows, dotted: operators.dotted.rows });
  const tables = await read(folder);
  assert.equal(tables["result:json"].rows, [{ v: '{"a":1}' }, { v: "[true]" }, { v: null }]);
  assert.equal(tables["result:dotted"].rows, [{ "a.b_": 1, a: { b: 2, "c.element_": 3, c: [4] }, "a.d": 5 }]);
});

test.run();
