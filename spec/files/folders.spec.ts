import { execFileSync } from "node:child_process";
import { closeSync, openSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { matchFiles } from "../../lib/files/match-files.ts";
import { run } from "../../lib/index.ts";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { contextIn, readPath, rejects, writePath } from "./files.ts";

const ZIPS = { "zips/east.csv": "zip\n02134\n", "zips/west.csv": "zip\n94110\n" };
const runIn = (directory, operators) => run({ language: "javascript", operators }, { directory });
const json = (table) => JSON.parse(JSON.stringify(table));

async function folderOf(tables) {
  const folder = temporaryFolder();
  for (const [path, rows] of Object.entries(tables))
    await writePath(contextIn(folder), path, [batchFromRows(rows)]);
  return folder;
}

function eachFile(pattern, path, end = {}) {
  return {
    files: { type: "files", pattern },
    start: { type: "loopStart", input: "files", each: { row: "file" } },
    read: { type: "read", input: "start", path },
    end: { type: "loopEnd", input: "read", ...end },
  };
}

test("a pattern matches names, ranges and any depth, in order, without hidden files and markers", async () => {
  const names = ["b.csv", "a1.csv", "a[1].csv", "B.txt", ".a.csv", "_own.csv", "~$a.csv", "Lie\u0300ge.csv"];
  const below = ["x/_SUCCESS", "x/c.csv", "x/y/d.csv", "x/_temporary/e.csv", "x_$folder$"];
  const folder = temporaryFolder(Object.fromEntries([...names, ...below].map((name) => [name, ""])));
  symlinkSync("..", join(folder, "x/y/back"), "dir");
  const top = ["Lie\u0300ge.csv", "_own.csv", "a1.csv", "a[1].csv", "b.csv"];
  for (const [pattern, expected] of [
    ["*.csv", top],
    ["*", ["B.txt", ...top]],
    ["./**/*.csv", [...top, "x/c.csv", "x/y/d.csv"]],
    ["x/", ["x/c.csv", "x/y/d.csv"]],
    ["x*", ["x/c.csv", "x/y/d.csv"]],
    ["*/?.csv", ["x/c.csv"]],
    ["a[0-9].csv", ["a1.csv"]],
    ["[!a_L]*.*", ["B.txt", "b.csv"]],
    ["a[1].csv", ["a[1].csv"]],
    ["a[[]*", ["a[1].csv"]],
    ["Li\u00e8ge.*", ["Lie\u0300ge.csv"]],
    [".*", [".a.csv"]],
    ["none/*.csv", []],
  ]) {
    const matches = await matchFiles(pattern, folder);
    assert.equal(
      matches.map(({ path }) => path),
      expected,
      pattern,
    );
  }
});

test("files gives path, name, bytes and modified, or a warning", async () => {
  const folder = temporaryFolder(ZIPS);
  utimesSync(join(folder, "zips/east.csv"), 0, new Date("2026-03-04T05:06:07Z"));
  const { outputs, warnings } = await runIn(folder, {
    some: { type: "files", pattern: "zips/e*" },
    none: { type: "files", pattern: "*.json" },
  });
  assert.equal(json(outputs.some), [
    { path: "zips/east.csv", name: "east.csv", bytes: 10, modified: "2026-03-04T05:06:07.000Z" },
  ]);
  assert.equal([outputs.none.numRows, outputs.none.numCols], [0, 4]);
  assert.equal(warnings, [{ operator: "none", message: 'No file matches "*.json".' }]);
});

test("types are settled over all the files of a pattern or a folder", async () => {
  const folder = temporaryFolder(ZIPS);
  for (const path of ["zips/*.csv", "zips"]) {
    const { outputs } = await runIn(folder, { read: { type: "read", path, fileColumn: "from" } });
    assert.equal(json(outputs.read), [
      { zip: "02134", from: "zips/east.csv" },
      { zip: "94110", from: "zips/west.csv" },
    ]);
  }
  await rejects(readPath(folder, "zips", { fileColumn: "zip" }), /east.csv": it has a column "zip" already/);
});

test("read a file an iteration, unlike types are told by both files", async () => {
  for (const path of ["{file.path}", { variable: "file.path" }]) {
    const { warnings } = await runIn(temporaryFolder(ZIPS), eachFile("zips", path, { collect: "none" }));
    assert.match(warnings[0]!.message, /text in "zips\/east.csv" and integers in "zips\/west.csv".*"types"/);
  }
});

test("typed files match by name and widen, and a conflict names both", async () => {
  const folder = await folderOf({
    "a.parquet": [{ n: 1, s: null }],
    "b.parquet": [{ t: true, s: "x", n: 1.5 }],
    "c.parquet": [{ n: "x" }],
  });
  const { rows, types, warnings } = await readPath(folder, "[ab].parquet");
  assert.equal(rows, [
    { n: 1, s: null, t: null },
    { n: 1.5, s: "x", t: true },
  ]);
  assert.equal(types, ["Float64", "Utf8", "Bool"]);
  assert.match(warnings, /a.parquet" has no column "t"/);
  await rejects(
    readPath(folder, "*.parquet"),
    /c.parquet": column "n" holds text here, and floats in ".*b.parquet"/,
  );
  const unfit = await folderOf({ "a.arrow": [{ n: 2n ** 60n + 1n }], "b.arrow": [{ n: 0.5 }] });
  await rejects(readPath(unfit, "."), /a.arrow": Column "n": its Int64 values do not fit Float64/);
});

test("folders named key=value become columns, of a type that changes no value", async () => {
  const folder = await folderOf({
    "t.parquet/year=2025/zip=02134/day=2026-02-28/city=a%2Fb/0.parquet": [{ n: 1 }],
    "t.parquet/year=2026/zip=94110/day=__HIVE_DEFAULT_PARTITION__/n=9/0.parquet": [{ n: 2 }],
  });
  writeFileSync(join(folder, "t.parquet/_SUCCESS"), "");
  const { rows, types } = await readPath(folder, "t.parquet");
  assert.equal(rows, [
    { n: 1, year: 2025, zip: "02134", day: "2026-02-28", city: "a/b" },
    { n: 2, year: 2026, zip: "94110", day: null, city: null },
  ]);
  assert.equal(types, ["Int32", "Int64", "Utf8", "Date32<DAY>", "Utf8"]);
});

test("no match, mixed formats and a Delta table are refused", async () => {
  const folder = temporaryFolder({
    "mixed/a.csv": "",
    "mixed/b.json": "",
    "delta/_delta_log/0.json": "",
    "empty/.keep": "",
  });
  await rejects(readPath(folder, "*.csv"), /\*\.csv": no file matches/);
  await rejects(readPath(folder, "empty"), /the folder holds no files/);
  await rejects(readPath(folder, "mixed"), /a.csv" and ".*b.json" differ in format/);
  await rejects(readPath(folder, "delta"), /it is a Delta Lake table/);
});

test("every listed path is read as it is, and a missing or broken file is skipped by name", async () => {
  const folder = temporaryFolder({
    "in/a1.json": '[{"n":1}]',
    "in/b[1]{x}.json": '[{"n":2}]',
    "in/c.json": "[{",
  });
  symlinkSync("nowhere", join(folder, "in/a[1].json"));
  for (const [pattern, path] of [
    ["in", "{file.path}"],
    [join(folder, "in"), { variable: "file.path" }],
  ]) {
    const { outputs } = await runIn(folder, {
      ...eachFile(pattern, path, { onError: "skip" }),
      rows: { type: "select", input: "end", columns: ["n"] },
      failed: { type: "failures", input: "end" },
    });
    assert.equal(json(outputs.rows), [{ n: 1 }, { n: 2 }]);
    const [missing, broken] = json(outputs.failed);
    assert.equal([missing.name, broken.name], ["a[1].json", "c.json"]);
    assert.match(missing.failed_message, /a\[1\].json": there is no such file/);
  }
});

const unixTest = process.platform === "win32" ? (name: string) => test.skip(name) : test;

unixTest("a pipe that nobody writes to does not hold off a timeout", async () => {
  const folder = temporaryFolder();
  execFileSync("mkfifo", [join(folder, "a.csv")]);
  const operators = { read: { type: "read", path: "a.csv", timeout: 200 } };
  await rejects(runIn(folder, operators), /200 ?ms/);
  // Lets go of the thread that is opening it, or has yet to.
  const pipe = openSync(join(folder, "a.csv"), "r+");
  rmSync(join(folder, "a.csv"));
  closeSync(pipe);
});

test("a folder named for a key reads back as that key", async () => {
  const directory = temporaryFolder();
  const keys = ["a/b", "50%25", "..", null];
  await runIn(directory, {
    rows: { type: "values", rows: keys.map((city, n) => ({ city, n })) },
    start: { type: "loopStart", input: "rows", each: { group: ["city"] } },
    numbers: { type: "select", input: "start", columns: ["n"] },
    write: { type: "write", input: "numbers", path: "out/city={key}/part.csv" },
    end: { type: "loopEnd", input: "write" },
  });
  const { outputs } = await runIn(directory, {
    read: { type: "read", path: "out" },
    sorted: { type: "sort", input: "read", by: ["n"] },
  });
  assert.equal(
    json(outputs.sorted).map(({ city }) => city),
    keys,
  );
});

test.run();
