import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore, listTables } from "../../lib/iceberg/index.ts";
import { run, type Workflow } from "../../lib/index.ts";
import { restoreVariables, saveForShow } from "../../lib/snippets/javascript/saved-variables.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { filesIn, plain, rejection, visiting } from "./workflows.ts";

const test = suite("what a store must not lose");

const looping = (initialization: string, update: string, value: string): Workflow => ({
  language: "javascript",
  operators: {
    numbers: { type: "range", count: 4 },
    start: { type: "loopStart", input: "numbers", initialization: `i = 0; ${initialization}` },
    body: { type: "map", input: "start", columns: { value } },
    end: { type: "loopEnd", input: "body", update: `${update}; i += 1` },
  },
});

async function resumedValues(workflow: Workflow): Promise<unknown[]> {
  const folder = temporaryFolder({});
  const end = { ...workflow.operators["end"]!, maxIterations: 3 };
  const capped = { ...workflow, operators: { ...workflow.operators, end } };
  assert.match(
    (await rejection(run(capped, { store: icebergStore(folder, { commitEvery: 0 }) }))).message,
    "maxIterations",
  );
  const { outputs } = plain(await run(workflow, { store: icebergStore(folder, { resume: true }) }));
  return outputs.end.map((row: { value: unknown }) => row.value);
}

for (const [title, initialization, update, value, expected] of [
  ["a shared object", "open = []; all = [open]", "open.push(i)", "all[0].length", [0, 1, 2, 3]],
  [
    "an object without a prototype",
    "o = Object.create(null)",
    "",
    "'constructor' in o",
    [false, false, false, false],
  ],
  ["a Buffer", "b = Buffer.from('hi')", "", "b.toString()", ["hi", "hi", "hi", "hi"]],
  ["a row", "last = table.get(0)", "last = table.get(i)", "last.n", [0, 0, 1, 2]],
  [
    "what a function sees",
    "let seen = []; const see = (x) => seen.push(x)",
    "see(i)",
    "seen.length",
    [0, 1, 2, 3],
  ],
] as const) {
  test(`${title} is the same after a resume`, async () => {
    assert.equal(await resumedValues(looping(initialization, update, value)), expected);
  });
}

test("a subclass of Map is refused, as it would come back without its methods", async () => {
  const workflow = looping("m = new (class Counter extends Map {})()", "", "1");
  const { message } = await rejection(run(workflow, { store: icebergStore(temporaryFolder({})) }));
  assert.match(message, `"m" cannot be stored: it holds an instance of Counter`);
});

test("a variable that is only described does not disturb what the others share", () => {
  const shared = [1];
  const { a, b } = restoreVariables(saveForShow({ bad: [shared, [], new URL("a:b")], a: shared, b: shared }));
  assert.equal(a, [1]);
  assert.is(a, b);
});

test("tables whose commit is gone are left alone, until fresh", async () => {
  const [folder, workflow] = [temporaryFolder({}), visiting(3, () => {})];
  await run(workflow, { store: icebergStore(folder) });
  rmSync(join(folder, "commits"), { recursive: true });
  const before = [...filesIn(folder)];
  assert.match(
    (await rejection(run(workflow, { store: icebergStore(folder) }))).message,
    "last commit is missing",
  );
  assert.equal([...filesIn(folder)], before);
  assert.is(
    (await run(workflow, { store: icebergStore(folder, { fresh: true }) })).outputs["end"]!.numRows,
    3,
  );
});

test("fresh keeps a user's copy of a table, and files named by a UUID", async () => {
  const [folder, workflow] = [temporaryFolder({}), visiting(3, () => {})];
  await run(workflow, { store: icebergStore(folder) });
  const { location } = (await listTables(folder)).tables[0]!;
  const copy = join(folder, "tables", `old-${basename(location)}`);
  cpSync(location, copy, { recursive: true });
  const [before, mine] = [[...filesIn(copy)], join(folder, "owners", `${crypto.randomUUID()}.json`)];
  mkdirSync(join(folder, "owners"), { recursive: true });
  writeFileSync(mine, "mine");
  await run(workflow, { store: icebergStore(folder, { fresh: true }) });
  assert.equal([[...filesIn(copy)], readFileSync(mine, "utf8")], [before, "mine"]);
});

test("an input is watched although a write's template could give its name", async () => {
  const folder = temporaryFolder({ "sales.csv": "n\n1\n" });
  const operators = {
    sales: { type: "read", path: join(folder, "sales.csv") },
    start: { type: "loopStart", input: "sales", each: { rows: 1 } },
    part: { type: "write", input: "start", path: join(folder, "{i}.csv") },
    end: { type: "loopEnd", input: "part" },
  };
  const go = () => run({ operators }, { store: icebergStore(join(folder, "store")) });
  await go();
  writeFileSync(join(folder, "sales.csv"), "n\n22\n");
  assert.match((await rejection(go())).message, `sales.csv" has changed`);
});

test.run();
