// What a body could get away with on a thread, and must not.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../../lib/index.ts";
import { sqlLoop } from "./sql-loop.ts";
import { dalsegno } from "../../support/dalsegno.ts";
import { js, rejection, report } from "../../support/report.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

const inOuter = (language, initialization, value) => ({
  language,
  operators: {
    numbers: { type: "range", count: 6 },
    outer: { type: "loopStart", input: "numbers", each: { times: 2 }, initialization },
    start: { type: "loopStart", input: "outer", each: { rows: 1 }, concurrency: 2 },
    body: { type: "map", input: "start", columns: { value } },
    end: { type: "loopEnd", input: "body" },
    outerEnd: { type: "loopEnd", input: "end", onError: "skip" },
  },
});

for (const [language, initialization, value, name] of [
  ["javascript", "kept = 1; seen = []", "i === 5 ? seen.push(i) : 0", "seen"],
  ["python", "import random\nrng = random.Random(1)", "rng.randrange(100)", "rng"],
  ["python", "seen = {'all': []}", "seen['all'].append(i) or 0", "seen"],
]) {
  test(`${value} fails by the variable's name, and no loop skips that`, async () => {
    const failing = run(inOuter(language, initialization, value), { threads: 2 });
    await rejection(failing, "RunError", `the variable "${name}" of "outer" in place`);
  });
}

test("a draw from the global generator fails unless the body seeds it", async () => {
  const seededBefore = {
    operators: {
      numbers: { type: "range", count: 4 },
      seed: { type: "script", input: "numbers", code: "import random\nrandom.seed(1)\noutput = table" },
      start: { type: "loopStart", input: "seed", each: { rows: 1 }, concurrency: 2 },
      body: { type: "script", input: "start", code: "import random\noutput = {'n': random.random()}" },
      end: { type: "loopEnd", input: "body" },
    },
  };
  await rejection(run(seededBefore, { threads: 2 }), "RunError", "seeded outside its body");
  const seededWithin = inOuter("python", "import random", "random.seed(i) or random.random()");
  assert.equal(await report(seededWithin, { threads: 2 }), await report(seededWithin));
});

test("reading an outer loop's variables changes nothing", async () => {
  const workflow = inOuter("python", "weights = {'a': [1.0, 2.0]}", "sum(weights['a']) * i");
  assert.equal(await report(workflow, { threads: 2 }), await report(workflow));
});

test("a float key and a float parameter stay floats in Python", async () => {
  const workflow = {
    parameters: { rate: { type: "float", default: 2 } },
    operators: {
      keys: { type: "values", rows: [{ k: 1 }, { k: 1.5 }] },
      start: { type: "loopStart", input: "keys", each: { group: ["k"] }, concurrency: 2 },
      body: { type: "map", input: "start", columns: { seen: "repr((key['k'], rate))" } },
      end: { type: "loopEnd", input: "body" },
    },
  };
  const { outputs } = await report(workflow, { threads: 2 });
  assert.equal(
    outputs.end.map(({ seen }) => seen),
    ["(1.0, 2.0)", "(1.5, 2.0)"],
  );
});

test("sql gives on threads what it gives here, with a side table, a variable and a parameter", async () => {
  const expected = await report(sqlLoop);
  assert.equal(
    expected.outputs.end,
    [0, 1, 2, 3].map((n) => ({ n, total: 30 * n + 2 })),
  );
  // The second run finds the threads warm.
  for (const _ of [1, 2]) assert.equal(await report(sqlLoop, { threads: 2 }), expected);
});

const writing = (path, code = "output = table") =>
  js({
    names: { type: "values", rows: [{ name: "a/b" }, { name: "a_b" }] },
    start: { type: "loopStart", input: "names", each: { row: "item" }, concurrency: 2 },
    save: { type: "write", input: "start", path },
    after: { type: "script", input: "save", code },
    end: { type: "loopEnd", input: "after" },
  });

test("two threads that write one path fail, unless the last iteration's rows are to stay", async () => {
  const [workflow, directory] = [writing("out.csv"), temporaryFolder()];
  await rejection(run(workflow, { threads: 2, directory }), "RunError", "is written again");
  workflow.operators.save.repeat = "replace";
  await run(workflow, { threads: 2, directory });
  assert.is(readFileSync(join(directory, "out.csv"), "utf8"), "name\na_b\n");
});

for (const [code, message] of [
  ["process.exit(0)", "process.exit(0)"],
  ["Promise.reject(new Error('adrift'))", "adrift"],
  ["await new Promise(() => {})", "never"],
]) {
  test(`${code} in the last iteration fails the command, which puts its files back`, async () => {
    const workflow = writing("{i}.csv", `if (i === 1) ${code}; output = table`);
    const cwd = temporaryFolder({ "w.json": JSON.stringify(workflow), "0.csv": "old", "1.csv": "old" });
    const { status, stderr } = await dalsegno(["run", "w.json", "--threads", "2", "--mode", "materialized"], {
      cwd,
    });
    assert.is(status, 1, stderr);
    assert.match(stderr, message);
    assert.equal(
      ["0.csv", "1.csv"].map((name) => readFileSync(join(cwd, name), "utf8")),
      ["old", "old"],
    );
  });
}

test.run();
