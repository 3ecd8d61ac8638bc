import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { dalsegno } from "../support/dalsegno.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { rowLoop, workflowFile } from "./workflow-file.ts";

async function fails(args: string[], expected: number, ...mentions: (string | RegExp)[]) {
  const { status, stdout, stderr } = await dalsegno(args);
  assert.equal([status, stdout], [expected, ""], stderr);
  for (const mention of mentions) assert.match(stderr, mention);
  assert.not.match(stderr, /^\s+at |dist\/|node:internal/m);
  return stderr;
}

const file = (name: string, text: string) => join(temporaryFolder({ [name]: text }), name);

test("a workflow file that is missing, a folder or not JSON is refused", async () => {
  await fails(["run", "absent.json"], 2, "absent.json", "no such file");
  await fails(["run", temporaryFolder()], 2, "folder");
  await fails(["run", file("a.json", '{\n"operators": {\n"a" 1}}')], 2, "a.json", "line 3");
});

test("a module that is missing, broken or without a workflow is refused", async () => {
  await fails(["run", "absent.mjs"], 2, "absent.mjs", "no such file");
  await fails(["run", file("a.mjs", "\nexport default {,};")], 2, "a.mjs", "line 2", "SyntaxError");
  await fails(["run", file("a.mjs", "\n\nnothing();")], 2, "line 3", "nothing is not defined");
  await fails(["run", file("a.mjs", "export const a = 1;")], 2, "default export");
  await fails(["run", file("a.mjs", "export default Promise.resolve();")], 2, "not a promise");
});

test("every command refuses a bad workflow, with all of its problems", async () => {
  const path = workflowFile({ a: { type: "rnage" }, b: { type: "range", count: 1, colum: "n" } });
  for (const command of ["run", "check", "plan"]) await fails([command, path], 2, '"range"', '"column"');
});

test("check refuses a snippet that does not parse", async () => {
  await fails(
    ["check", workflowFile(rowLoop({}, { update: "i +=" }), "python")],
    2,
    '"end"',
    "update",
    "SyntaxError",
  );
});

test("a snippet's error names the operator, the snippet, the iteration and the line", async () => {
  const python = workflowFile(rowLoop({}, { update: "i += 1\nx = 1 / (2 - i)" }), "python");
  await fails(["run", python, "--json"], 1, '"end"', "update", "iteration 1", "line 2", "ZeroDivisionError");
  const javascript = workflowFile(rowLoop({}, { update: "i += 1\nnull.x" }));
  await fails(["run", javascript], 1, '"end"', "update", "iteration 0", "line 2", "TypeError");
});

test("a data file that is missing fails the run", async () => {
  await fails(
    ["run", workflowFile({ sales: { type: "read", path: "sales.csv" } })],
    1,
    '"sales"',
    "sales.csv",
    "no such file",
  );
});

test("an interpreter that is missing is named", async () => {
  const absent = join(temporaryFolder(), "python");
  await fails(
    ["run", workflowFile(rowLoop({}, { update: "i += 2" }), "python"), "--python", absent],
    1,
    absent,
  );
});

test("control characters in a message stay text", async () => {
  const path = workflowFile(rowLoop({}, { update: "throw new Error('\\u001b[2J')" }));
  assert.not.match(await fails(["run", path], 1, "\\u001b[2J"), "\u001b");
});

for (const [what, code, message] of [
  ["waits for nothing", "await new Promise(() => {})", "can never settle"],
  ["throws from a timer", "await new Promise(() => setTimeout(() => { throw new Error('late'); }))", "late"],
  ["leaves a rejection floating", "Promise.reject(new Error('adrift'))", "adrift"],
  ["exits", "process.exit(0)", "process.exit(0)"],
  ["exits and catches that", "try { process.exit(0); } catch {}", "process.exit(0)"],
] as const) {
  test(`a snippet that ${what} fails the run, which puts its files back`, async () => {
    const operators = {
      one: { type: "range", count: 1 },
      written: { type: "write", input: "one", path: "out.csv" },
      after: { type: "script", input: "written", code: `${code}\noutput = table` },
    };
    const path = workflowFile(operators, "javascript", { "out.csv": "old" });
    await fails(["run", path], 1, message);
    assert.equal(readdirSync(dirname(path)).toSorted(), ["out.csv", "workflow.json"]);
    assert.is(readFileSync(join(dirname(path), "out.csv"), "utf8"), "old");
  });
}

test("a module may exit while it is loaded", async () => {
  await fails(["run", file("a.mjs", "console.log('no key'); process.exit(7);")], 7, "no key");
});

test.run();
