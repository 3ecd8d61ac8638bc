import { readdirSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkFile } from "../../lib/files/file-properties.ts";
import * as browser from "../../lib/files/file-system.browser.ts";
import * as node from "../../lib/files/file-system.ts";
import { read, values } from "../../lib/index.ts";
import { fillPath } from "../../lib/operators/files/fill-path.ts";
import type { Variables } from "../../lib/snippets/host.ts";
import { Day, Timestamp } from "../../lib/tables/value.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { contextIn, rejects, writePath } from "./files.ts";

const fill = async (path: string, variables: Variables) =>
  (await fillPath(path, { inLoop: true, parameters: {}, variables: () => variables })).path;

test("variables and their fields fill a path", async () => {
  assert.is(await fill("{i}/{key}.csv", { i: 0, key: { city: "São Paulo" } }), "0/São Paulo.csv");
  assert.is(
    await fill("{key.a}_{key.b c}.csv", { key: { a: null, "b c": new Day(0) } }),
    "null_1970-01-01.csv",
  );
  assert.is(await fill("{{{at}}}.csv", { at: new Timestamp(0n, "UTC") }), "{1970-01-01T000000.000Z}.csv");
  assert.is(await fill("in/{file}", { file: "2026/a..b.csv" }), "in/2026/a..b.csv");
});

test("a variable cannot leave the directory written before it", async () => {
  for (const a of ["..", "../x", "x/../..", "..\\x", "/x", "", "."]) {
    await rejects(fill("out/{a}/f.csv", { a }), /cannot leave the directory/);
  }
  await rejects(fill("out/.{a}/f.csv", { a: "." }), /cannot leave/);
  await rejects(fill("out/{a}{a}/f.csv", { a: "." }), /cannot leave/);
  await rejects(fill("{a}.csv", { a: "/x" }), /cannot leave/);
  await rejects(fill("{a}.csv", { a: "C:\\x" }), /cannot leave/);
  await rejects(fill("{a}.csv", { a: "C:x" }), /cannot leave/);
  await rejects(fill("{a}.csv", { a: "x\0" }), /control character/);
});

test("a name that gives no single value is an error", async () => {
  await rejects(fill("{constructor}.csv", { i: 0 }), /no variable "constructor". There are: i/);
  await rejects(fill("{key.town}.csv", { key: { city: 1 } }), /key has no field "town". There are: city/);
  await rejects(fill("{key}.csv", { key: { a: 1, b: 2 } }), /Name each: \{key.a\}, \{key.b\}/);
  await rejects(fill("{key}.csv", { key: [1] }), /cannot stand in a path/);
  await rejects(writePath(contextIn(temporaryFolder()), "{i}.csv", []), /not in a loop/);
});

test("two different values cannot land on one file", async () => {
  const folder = temporaryFolder();
  const run = contextIn(folder, { inLoop: true });
  const iterate = (key: unknown, context = run) =>
    writePath({ ...context, variables: () => ({ key }) }, "{key}.csv", []);
  for (const key of [null, 1]) await iterate(key);
  await rejects(iterate("null"), /Both key = null and key = "null" lead to/);
  await iterate("null", contextIn(folder, { inLoop: true }));
  assert.equal(readdirSync(folder), ["1.csv", "null.csv"]);
});

test("whatever a loop's variable names, read finds: in the folder, and by that variable", async () => {
  const keys = [".NET", "", "~$a", "_started_1", "a/.b", "plain"];
  const groups = values(keys.map((name) => ({ name })));
  for (const path of ["o/{key}.csv", "o/{key}/part.csv"]) {
    const directory = temporaryFolder();
    const named = path.endsWith("part.csv") ? groups.filter(({ row }) => row.name !== "") : groups;
    const each = { group: ["name"] } as const;
    const { rows } = await named.loop({ each, body: (group) => group.write(path) }).run({ directory });
    assert.equal(
      (await named.loop({ each, body: (group) => group.read(path) }).run({ directory })).rows,
      rows,
    );
    assert.is((await read("o/").run({ directory })).rows.length, rows.length);
  }
  const context = {
    inLoop: true,
    parameters: { out: ".cache" },
    variables: () => ({ out: ".cache", key: ".NET" }),
  };
  assert.is((await fillPath("{out}/{key}/.{key}.csv", context)).shown, ".cache/@.NET/..NET.csv");
});

test("a bad path or option is refused before the run", () => {
  assert.match(checkFile({ path: "a.dat" }).join(), /Set "format"/);
  assert.match(checkFile({ path: "a.xlsm" }, "write").join(), /written as .xlsx/);
  assert.match(checkFile({ path: "{i:03}.csv" }).join(), /\{i:03\} in the path is not a variable/);
  assert.match(
    checkFile({ path: "a.parquet", skip: 1 } as never).join(),
    /"skip" does not apply to the parquet/,
  );
  assert.equal([checkFile({ path: "in/{file}" }), checkFile({ path: "a.txt", format: "tsv" })], [[], []]);
});

test("the browser's file system offers the same names, and says why it cannot work", () => {
  assert.equal(Object.keys(browser), Object.keys(node));
  assert.throws(() => browser.resolvePath(), /a browser has none/);
});

test.run();
