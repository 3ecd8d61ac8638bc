import { suite, test } from "uvu";
import * as assert from "uvu/assert";
import { run, type Workflow } from "../../lib/index.ts";
import { Python, statements, THREE } from "../snippets/python/harness.ts";
import { withPrograms } from "../support/programs.ts";
import { rejection, report } from "../support/report.ts";
import { memoryFiles, storeOn } from "./memory-files.ts";
import { seededLoop } from "./seeded-loop.ts";

const DRAW = "import random\noutput = [*table.to_dict('records'), {'n': random.randrange(1000)}]";

test("Python's seeded generator goes on where it was, with no Python loop under way", async () => {
  let [iteration, failsAt] = [0, 0];
  const workflow: Workflow = {
    operators: {
      one: { type: "range", count: 1 },
      seed: { type: "script", input: "one", code: "import random\nrandom.seed(1)\noutput = {'n': 0}" },
      start: { type: "loopStart", input: "seed", each: { times: 3 }, language: "javascript" },
      draw: { type: "script", input: "start", code: DRAW },
      stumble: { type: "filter", input: "draw", where: ({ row }) => row.n > 0 && goOn() },
      end: { type: "loopEnd", input: "stumble", language: "javascript" },
    },
  };
  function goOn(): boolean {
    if (++iteration === failsAt) throw new Error("stumbled");
    return true;
  }
  for (const at of [1, 2, 3]) {
    [iteration, failsAt] = [0, at];
    const disk = new Map();
    const attempt = () => run(workflow, { store: storeOn(memoryFiles(disk), { commitEvery: 0 }) });
    assert.match(await attempt().then(String, String), "stumbled");
    const { outputs } = await attempt();
    assert.equal([...outputs["end"]!.getChild("n")!], [137, 582, 867]);
  }
});

const refusedOnThreads = (workflow, options = {}) =>
  rejection(run(workflow, { ...options, threads: 2 }), "RunError", "seeded outside its body");

test("a draw fails on threads when a function seeds before the loop", async () => {
  await refusedOnThreads(seededLoop("def prepare(): random.seed(1)\nprepare()", "random.random()"));
});

for (const [draw, isFromOutside] of [
  ["random.seed(2) or random.random()", false],
  ["random.Random().seed(2) or random.random()", true],
  ["[random.random(), random.seed(2)][0]", true],
  ["random.seed(random.random()) or random.random()", true],
  ["random.random() or random.seed(2)", true],
] as const)
  test(`${draw} ${isFromOutside ? "counts" : "does not count"} as a draw from outside`, async () => {
    const python = await Python.open();
    const { host } = python;
    const body = [statements(`import random\nn = ${draw}`)];
    const before = await host.digestGenerators!(["random"], body);
    await host.createNamespace(THREE, []).initialize(body[0]!);
    const after = await host.digestGenerators!(["random"], body);
    await python.close();
    assert.is(after !== before, isFromOutside);
  });

test("a body may seed through an outer loop's function", async () => {
  const initialization = `import random
def make():
    def draw(n):
        random.seed(n)
        return random.randrange(1000)
    return draw
draw = make()
first = draw(7)`;
  const operators = {
    numbers: { type: "range", count: 3 },
    outer: { type: "loopStart", input: "numbers", each: { times: 2 }, initialization },
    start: { type: "loopStart", input: "outer", each: { rows: 1 }, concurrency: 3 },
    body: { type: "map", input: "start", columns: { n: "draw(row['n'])" } },
    end: { type: "loopEnd", input: "body" },
    outerEnd: { type: "loopEnd", input: "end" },
  };
  const { outputs } = await run({ operators }, { threads: 2 });
  assert.equal([...outputs["outerEnd"]!.getChild("n")!], [864, 137, 978, 864, 137, 978]);
});

test.run();

const { test: withNumpy, paths } = withPrograms(suite("numpy's generator"), ["python"]);

withNumpy("each generator is watched by itself", async () => {
  const options = { python: { executable: paths.python } };
  const drawing = (draw) => seededLoop("np.random.seed(1)", draw, "import random, numpy as np");
  await refusedOnThreads(drawing("random.seed(i) or np.random.rand()"), options);
  const own = drawing("np.random.seed(i) or np.random.rand() + 0 * random.random()");
  assert.equal(await report(own, { ...options, threads: 2 }), await report(own, options));
});

withNumpy.run();
