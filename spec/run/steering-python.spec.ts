import { setTimeout as sleep } from "node:timers/promises";
import { suite, type Test } from "uvu";
import * as assert from "uvu/assert";
import { run, type RunOptions, start, type Workflow } from "../../lib/index.ts";
import { jsonOf } from "../testing/workflows.ts";
import { withPrograms } from "../support/programs.ts";

/** Far more than stopping takes, and far less than the snippets would. */
const PATIENCE_MS = 20_000;

const loop = (end: object): Workflow => ({
  operators: {
    numbers: { type: "range", count: 3 },
    start: { type: "loopStart", input: "numbers", initialization: "i = 0; seen = []", output: "table" },
    end: { type: "loopEnd", input: "start", ...end },
  },
});

function steeringTests(test: Test, python: () => RunOptions["python"]): void {
  for (const [name, end] of Object.entries({
    "an endless loop": {
      update: "if i == 0: print('busy')\ni += 1",
      condition: "True",
      collect: "last",
      maxIterations: null,
    },
    "while True: pass": { update: "print('busy', flush=True)\nwhile True: pass" },
    "time.sleep(60)": { update: "import time\nprint('busy', flush=True)\ntime.sleep(60)" },
    "a snippet that swallows interrupts": {
      update:
        "print('busy', flush=True)\nwhile True:\n  try:\n    while True: pass\n  except BaseException: pass",
    },
  })) {
    test(`${name} leaves timers running, stops when cancelled, and the next run works`, async () => {
      let print = () => {};
      const busy = new Promise<void>((resolve) => (print = resolve));
      const execution = start(loop(end), { python: python(), print });
      await Promise.race([busy, execution.result]);
      for (let ticks = 0; ticks < 5; ticks++) await sleep(5);
      // Neither can be answered while a snippet runs, and neither may outlast the run.
      const asked = Promise.allSettled([execution.pause(), execution.variables()]);
      execution.cancel();
      const stopped = asked.then(() => execution.result).catch((error: Error) => error.name);
      assert.is(
        await Promise.race([stopped, sleep(PATIENCE_MS, "still running", { ref: false })]),
        "AbortError",
      );
      assert.is((await run(loop({}), { python: python() })).loops.start?.iterations, 3);
    });
  }

  test("variables can be read after each step", async () => {
    const execution = start(loop({ update: "seen.append(i); i += 1" }), { python: python(), paused: true });
    assert.equal(await execution.variables(), {});
    await execution.step();
    const first = await execution.variables();
    await execution.step();
    assert.equal(jsonOf([first, await execution.variables()]), [
      { start: { i: 1, seen: [0] } },
      { start: { i: 2, seen: [0, 1] } },
    ]);
    execution.resume();
    await execution.result;
  });

  test("cancelling a stuck run leaves a paused one beside it whole", async () => {
    const other = start(loop({}), { python: python() });
    await other.step();
    const controller = new AbortController();
    const stuck = loop({ update: "import time\nprint('busy', flush=True)\ntime.sleep(60)" });
    const options = { python: python(), signal: controller.signal, print: () => controller.abort() };
    assert.is(await run(stuck, options).catch((error: Error) => error.name), "AbortError");
    other.resume();
    assert.is((await other.result).loops.start?.variables.i, 3);
  });

  test.run();
}

steeringTests(suite("steering Pyodide"), () => undefined);
const { test, paths } = withPrograms(suite("steering CPython"), ["python"]);
steeringTests(test, () => ({ executable: paths.python }));
