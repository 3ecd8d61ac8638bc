import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { userProject } from "../examples/user-project.ts";
import { root } from "../builder/type-check.ts";
import { dalsegno } from "../support/dalsegno.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { workflowFile } from "./workflow-file.ts";

const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

// A Day of another copy of the library would come out as a timestamp.
const files = {
  "flow.ts": `
    import { Day, range } from "dalsegno";
    import { days } from "./days.ts";
    export default range(1).map({ day: (): Day => new Day(days(2)) });`,
  "days.ts": `export const days = (count: number): number => count * 86_400_000;`,
};
const expected = { map: [{ n: 0, day: "1970-01-03" }] };

for (const type of ["module", "commonjs"]) {
  test(`a .ts module that exports a flow runs, in a project of type ${type}`, async () => {
    const cwd = userProject({ ...files, "package.json": JSON.stringify({ type }) });
    const { stdout, stderr } = await dalsegno(["run", "flow.ts", "--json"], { cwd });
    assert.equal(JSON.parse(stdout || "{}").outputs, expected, stderr);
  });
}

test("without tsx, Node strips the types, or the command says what to install", () => {
  const cwd = temporaryFolder(files);
  const installed = join(cwd, "node_modules/dalsegno");
  mkdirSync(join(installed, "node_modules"), { recursive: true });
  for (const name of ["dist", "package.json"])
    cpSync(join(root, name), join(installed, name), { recursive: true });
  for (const name of new Set(Object.keys(dependencies).map((each) => each.split("/")[0])))
    symlinkSync(join(root, "node_modules", name), join(installed, "node_modules", name), "junction");
  const command = [join(installed, "dist/lib/cli/bin.js"), "run", "flow.ts", "--json"];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { cwd, encoding: "utf8" });
  if (process.features.typescript) return assert.equal(JSON.parse(stdout || "{}").outputs, expected, stderr);
  assert.is(status, 2);
  assert.match(stderr, "npm install --save-dev tsx");
});

test("a workflow file's snippet that imports Arrow gets the copy that its tables are of", async () => {
  const code = `const { tableFromIPC, tableToIPC } = await import("apache-arrow");
    output = tableFromIPC(tableToIPC(table))`;
  const path = workflowFile({
    one: { type: "range", count: 1 },
    copy: { type: "script", input: "one", code },
  });
  const { stdout, stderr } = await dalsegno(["run", path, "--jsonl"]);
  assert.is(stdout, '{"n":0}\n', stderr);
});

test("one that imports nothing runs from the bundle, whose Arrow writes and reads files", async () => {
  const row = { text: "a", list: [1.5] };
  const path = workflowFile({
    made: { type: "values", rows: [row] },
    arrow: { type: "write", input: "made", path: "t.arrow" },
    fromArrow: { type: "read", input: "arrow", path: "t.arrow" },
    parquet: { type: "write", input: "fromArrow", path: "t.parquet" },
    fromParquet: { type: "read", input: "parquet", path: "t.parquet" },
    where: { type: "map", input: "fromParquet", columns: { bundled: "/bundled/.test(new Error().stack)" } },
  });
  const { stdout, stderr } = await dalsegno(["run", path, "--jsonl"]);
  assert.is(stdout, `${JSON.stringify({ ...row, bundled: true })}\n`, stderr);
});

test("a mistake in a .ts module is refused with its line", async () => {
  const cwd = userProject({
    "throws.ts": "const a: number = 1;\n\nthrow new Error('no');",
    "option.ts": `import { range } from "dalsegno";\nexport default range(1)\n  .loop({ body: (rows) => rows, maxIterations: 0 });`,
  });
  const [throws, option] = await Promise.all(
    ["throws.ts", "option.ts"].map((name) => dalsegno(["check", name], { cwd })),
  );
  assert.equal([throws.status, option.status], [2, 2]);
  assert.match(throws.stderr, "line 3");
  assert.match(option.stderr, /loop\(\) at \S*option\.ts:3:4: "maxIterations"/);
});

test.run();
