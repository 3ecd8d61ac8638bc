import { suite } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator, run, type RunError, type Workflow } from "../../lib/index.ts";
import { limits } from "../../lib/validation/limits.ts";
import { withPrograms } from "../support/programs.ts";
import { memoryFiles, storeOn } from "./memory-files.ts";
import { plain, rejection } from "./workflows.ts";

const test = suite("stored variables");

const loop = (language, initialization: string, update: string, times = 200): Workflow => ({
  language,
  operators: {
    one: { type: "range", count: 1 },
    start: { type: "loopStart", input: "one", each: { times }, initialization },
    end: { type: "loopEnd", input: "start", update },
  },
});

/** Each update makes `v` unstorable in iteration 150, and no commit comes to notice it. */
const unstorable = {
  javascript: {
    "v = 0": "if (i === 150) v = new (class Point {})()",
    "v = { a: [1] }": "if (i === 150) v.a[0] = () => 1",
    "v = () => 1": "if (i === 150) v = () => 2",
    "v = null": "if (i === 150) v = () => 2",
    "v = new Map()": "if (i === 150) v.set(1, Symbol())",
    "v = []": "v.push({ at: i === 150 ? /x/ : i })",
    "v = [[]]": "if (i === 150) v[0].push(v)",
  },
  python: {
    "v = 0": "if i == 150: v = object()",
    "v = {'a': [1]}": "if i == 150: v['a'][0] = lambda: 1",
    "v = []": "v.append({'at': iter([]) if i == 150 else i})",
    "import math\nv = abs": "import math\nf = lambda: i\nif i == 150: v = math.sqrt",
    "v = None": "if i == 150: v = abs",
    "v = {}": "v[i] = object() if i == 150 else i",
  },
};
for (const [language, updates] of Object.entries(unstorable)) {
  test(`${language}: a variable that cannot be stored fails the first iteration that holds it`, async () => {
    for (const [initialization, update] of Object.entries(updates)) {
      const store = storeOn(memoryFiles(), { commitEvery: Infinity });
      const error = await rejection<RunError>(run(loop(language, initialization, update), { store }));
      assert.match(error.message, /variable ["']v["']/);
      assert.equal(error.iterations, [{ loop: "start", iteration: 150 }], update);
    }
  });

  test(`${language}: one deep in a long list is found some iterations later`, async () => {
    const [initialization, update] =
      language === "python"
        ? ["v = [0] * 640", "if i == 150: v[3] = object()"]
        : ["v = Array(640).fill(0)", "if (i === 150) v[3] = /x/"];
    const store = storeOn(memoryFiles(), { commitEvery: Infinity });
    const { iterations } = await rejection<RunError>(run(loop(language, initialization, update), { store }));
    assert.ok(iterations[0]!.iteration <= 150 + 640 / 32);
  });
}

/** Fails the run once, in this iteration, and gives the result of running it again. */
async function interrupted(workflow: Workflow, at: number, options = {}) {
  let runs = 0;
  const trap = defineOperator({
    type: "trap",
    open() {
      if (runs++ === at) throw new Error("stopped");
      return {};
    },
  });
  const trapped = { ...workflow, operators: { ...workflow.operators, trap: { type: trap, input: "start" } } };
  const store = storeOn(memoryFiles());
  assert.match((await rejection(run(trapped, { ...options, store }))).message, "stopped");
  const result = await run(trapped, { ...options, store });
  assert.equal(plain(await run(trapped, { ...options, store })), plain(result));
  return plain(result).loops.start.variables;
}

test("Python's variables keep their types over a resume, and its functions and imports work", async () => {
  const initialization = `
import datetime
def kinds(): return [type(x).__name__ for x in (f, big, pair, keys, when, row, part)] + [same is log]
log = []`;
  const update = `
if i == 0:
    f, big, pair, keys, when = 1.0, 2**70, (1, b"x"), {(1, 2): {3}}, datetime.datetime(2026, 1, 2)
    row, part, same = table.iloc[0], table.iloc[0:1], log
log.append(i)
seen = kinds()[:5] + kinds()[7:] + [row["n"], len(part)]`;
  const { seen, log, big } = await interrupted(loop("python", initialization, update, 3), 2);
  assert.equal(seen, ["float", "int", "tuple", "dict", "datetime", true, 0, 1]);
  assert.equal([log, big], [[0, 1, 2], String(2n ** 70n)]);
});

test("variables over the size limit fail the commit", async () => {
  const { savedVariablesBytes } = limits;
  Object.assign(limits, { savedVariablesBytes: 1000 });
  const running = run(loop("javascript", "v = ''", "v += 'x'.repeat(400)", 5), {
    store: storeOn(memoryFiles()),
  });
  const error = await rejection(running).finally(() => Object.assign(limits, { savedVariablesBytes }));
  assert.match(error.message, /iteration 3 of "start": the variable "v" cannot be stored: .* limit of 1000/);
});

test.run();

const { test: pandas, paths } = withPrograms(suite("stored variables with pandas"), ["python"]);

pandas("a DataFrame and an array go on from where they were", async () => {
  const workflow = loop(
    "python",
    "import numpy\ndf = table.copy()\nw = numpy.zeros(2)",
    "df['n'] += 2\nw += i\ntotal = int(df['n'].sum() + w.sum())",
    4,
  );
  assert.is((await interrupted(workflow, 2, { python: { executable: paths.python } })).total, 20);
});

pandas.run();
