// A process reads each source file once, so a project in another folder stands for the next process.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { run, type Workflow } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { memoryFiles, storeOn } from "./memory-files.ts";
import { failAt, numbers, plain, rejection, visiting } from "./workflows.ts";

const test = suite("a run's version");
const script = process.argv[1];
test.after.each(() => void (process.argv[1] = script));

const project = {
  "main.ts": `import { price } from "./shop/price.js"; import "package"; await import(/* lazy */ "./late");`,
  "shop/price.ts": `export * from "../rates.json"; require("./tax"); require("../node_modules/package/index.js")`,
  "shop/tax/index.cjs": `require("../price.js")`,
  "late.mjs": "",
  "rates.json": "1",
  "unused.ts": "",
  "node_modules/package/index.js": "",
};

function newStore() {
  const files = memoryFiles();
  return (workflow: Workflow, edits = {}, { resume = false, ...options } = {}) => {
    process.argv[1] = join(temporaryFolder({ ...project, ...edits }), "main.ts");
    return run(workflow, { ...options, store: storeOn(files, { resume }) });
  };
}

const messageOf = async (running: Promise<unknown>) => (await rejection(running)).message;
const [failing, mended] = [visiting(3, failAt(2)), visiting(3, failAt(1))];
const withBody = (workflow: Workflow, code: unknown): Workflow => ({
  ...workflow,
  operators: { ...workflow.operators, body: { type: "script", input: "start", code } },
});

test("an edit of the started script, or of what it imports by path, needs resume", async () => {
  const runIn = newStore();
  await rejection(runIn(failing));
  for (const name of ["main.ts", "shop/price.ts", "shop/tax/index.cjs", "late.mjs", "rates.json"]) {
    const message = await messageOf(runIn(mended, { [name]: `${project[name]} ` }));
    assert.match(message, `before the source of "main.ts" was edited; --resume`, name);
  }
  assert.match(
    await messageOf(runIn(failing, { "unused.ts": "1", "node_modules/package/index.js": "1" })),
    "stopped",
  );
  assert.equal(plain(await runIn(mended, { "rates.json": "2" }, { resume: true })).outputs.end, numbers(3));
});

test("a finished store gives its rows to other source if asked, but never to another snippet or setup", async () => {
  const runIn = newStore();
  await runIn(visiting(3, () => {}));
  assert.match(await messageOf(runIn(mended, { "rates.json": "2" })), "--resume");
  const { warnings } = await runIn(mended, { "rates.json": "2" }, { resume: true });
  assert.match(warnings[0].message, `had finished before the source of "main.ts"`);
  const edits = {
    body: withBody(mended, ({ table }) => table),
    setup: { ...mended, setup: "const one = 1" },
  };
  for (const [name, edited] of Object.entries(edits))
    assert.match(
      await messageOf(runIn(edited, {}, { resume: true })),
      `had finished before "${name}" was edited; --fresh`,
    );
});

test("a given version stands for the source and for functions' text, but not for text snippets", async () => {
  const runIn = newStore();
  const rebuilt = withBody(mended, ({ table }) => table);
  await rejection(runIn(failing, {}, { version: "1" }));
  assert.match(await messageOf(runIn(mended, {}, { version: "2" })), "before the version was edited");
  assert.match(
    await messageOf(runIn(withBody(mended, "output = table"), {}, { version: "1" })),
    `"body" was edited`,
  );
  assert.equal(plain(await runIn(rebuilt, { "main.ts": "" }, { version: "1" })).outputs.end, numbers(3));
});

test("a workflow that is all data has the version of what its snippets import, whatever runs it", async () => {
  const runIn = newStore();
  const workflow = withBody(mended, `if (i < 0) await import("./rate.js"); output = table`);
  const directory = (rate: string) => temporaryFolder({ "rate.js": rate });
  await runIn(workflow, {}, { directory: directory("1") });
  await runIn(workflow, { "main.ts": "" }, { directory: directory("1") });
  assert.match(
    await messageOf(runIn(workflow, {}, { directory: directory("2") })),
    `the source of "rate.js"`,
  );
});

test("an edit of a Python module needs resume, which then runs the edit", async () => {
  const runIn = newStore();
  const directory = temporaryFolder({ "prices.py": "def of(n):\n    assert n < 2\n    return n\n" });
  const operators = {
    numbers: { type: "range", count: 3 },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, initialization: "import prices" },
    body: { type: "map", input: "start", columns: { n: "prices.of(row.n)" } },
    end: { type: "loopEnd", input: "body" },
  };
  assert.match(await messageOf(runIn({ operators }, {}, { directory })), "AssertionError");
  writeFileSync(join(directory, "prices.py"), "def of(n):\n    return -n\n");
  assert.match(await messageOf(runIn({ operators }, {}, { directory })), `before "prices.py" was edited`);
  const { outputs } = plain(await runIn({ operators }, {}, { directory, resume: true }));
  assert.equal(outputs.end, [{ n: 0 }, { n: 1 }, { n: -2 }]);
});

test.run();
