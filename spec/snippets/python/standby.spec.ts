import * as assert from "uvu/assert";
import { run } from "../../../lib/index.ts";
import { rowsOf } from "../../../lib/tables/row-reader.ts";
import { failure, onEachInterpreter } from "./harness.ts";

function skipping(code: string, { initialization = "", ...properties }: Record<string, string> = {}) {
  const operators = {
    numbers: { type: "range", count: 3 },
    start: { type: "loopStart", input: "numbers", each: { row: "p" }, initialization },
    fit: { type: "script", input: "start", code, ...properties },
    end: { type: "loopEnd", input: "fit", onError: "skip" },
  };
  return { setup: "import os, random\nfrom dalsegno import current_call, step", operators };
}

/** No signal reaches Python while C code goes through this. */
const STUCK = "sum(__import__('itertools').repeat(0))";

const [pyodide, cpython] = onEachInterpreter("another interpreter takes over");

for (const { test, python } of [pyodide!, cpython!]) {
  test("a crash costs one iteration, and the variables and the generator go on", async () => {
    const initialization =
      "seen = [p.n]\nrandom.seed(1)\ndraws = [random.random() for _ in 'ab']\nrandom.seed(1)";
    const code =
      "if i == 1: os._exit(9)\nseen.append(p.n)\noutput = {'seen': list(seen), 'draw': draws.index(random.random())}";
    const { outputs, loops } = await run(skipping(code, { initialization }), { python });
    assert.equal(rowsOf(outputs["end"]!.batches), [
      { seen: [0, 0], draw: 0 },
      { seen: [0, 0, 2], draw: 1 },
    ]);
    assert.match(JSON.stringify(loops["start"]!.failures), /"iteration":1.*exited with status 9/);
  });

  test("a crash in a step costs one of its attempts, and no call before it", async () => {
    const initialization = `@step(retry={'attempts': 2, 'delay': 0})
def fit(n):
  if (n, current_call().attempt) == (11, 1): os._exit(9)
  return current_call().attempt`;
    const code = "output = {'attempts': [fit(i), fit(10 + i)]}";
    const { outputs, steps } = await run(skipping(code, { initialization }), { python });
    assert.equal(rowsOf(outputs["end"]!.batches), [
      { attempts: [1, 1] },
      { attempts: [1, 2] },
      { attempts: [1, 1] },
    ]);
    assert.is(steps["fit"]!.made, 6);
  });
}

cpython!.test(
  "a timeout in compiled code costs one iteration, or else the run, which blames that one",
  async () => {
    const { python } = cpython!;
    const code = `if i == 1: ${STUCK}\noutput = table`;
    const [{ outputs }, { iterations, message }] = await Promise.all([
      run(skipping(code, { timeout: "1s" }), { python }),
      failure(() => run(skipping(code, { timeout: "1s", initialization: "numbers = iter([])" }), { python })),
    ]);
    assert.equal(rowsOf(outputs["end"]!.batches), [{ n: 0 }, { n: 2 }]);
    assert.equal(iterations, [{ loop: "start", iteration: 1 }]);
    assert.match(message, /could not be interrupted.*cannot save the variable 'numbers'/);
  },
);

pyodide!.test.run();
cpython!.test.run();
