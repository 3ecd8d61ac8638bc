import { suite } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../../lib/index.ts";
import { openJournal } from "../../../lib/journal/index.ts";
import { rowsOf } from "../../../lib/tables/row-reader.ts";
import { withPrograms } from "../../support/programs.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { failure, onEachInterpreter } from "./harness.ts";

const IMPORTS = "from dalsegno import current_call, quota, step\nimport time\n";

async function script(code: string, options: object, setup = "") {
  const operators = {
    one: { type: "range", count: 1 },
    body: { type: "script", input: "one", code },
  };
  const { outputs, steps } = await run({ setup: IMPORTS + setup, operators }, options);
  return { rows: rowsOf(outputs["body"]!.batches), steps };
}

const newJob = (python: object) => ({ python, journal: openJournal(":memory:"), job: "job" });

for (const { test, python } of onEachInterpreter("steps")) {
  test("a later run makes only the new calls, wherever the step is defined", async () => {
    const definition = `${IMPORTS}@step(cost=lambda result: 0.5)\ndef square(n): return n * n`;
    const directory = temporaryFolder({ "squares.py": definition });
    for (const { setup = "", ...ofLoop } of [
      { setup: definition, concurrency: 2 },
      { initialization: definition },
      { initialization: "from squares import square" },
    ]) {
      const options = { ...newJob(python), directory };
      const grid = async (numbers: number[]) => {
        const operators = {
          grid: { type: "values", rows: numbers.map((n) => ({ n })) },
          start: { type: "loopStart", input: "grid", each: { rows: 2 }, ...ofLoop },
          fit: { type: "map", input: "start", columns: { m: "square(row.n)" } },
          end: { type: "loopEnd", input: "fit" },
        };
        const { outputs, steps } = await run({ setup, operators }, options);
        return [[...outputs["end"]!.getChild("m")!], steps["square"]!.made, steps["square"]!.reused];
      };
      assert.equal(await grid([1, 2, 2]), [[1, 4, 4], 3, 0]);
      assert.equal(await grid([3, 2, 1, 2]), [[9, 4, 1, 4], 1, 3]);
    }
  });

  test("arguments are told apart by value alone, and a result is a copy of its own type", async () => {
    const setup = `from dataclasses import dataclass
@dataclass
class Point: x: object
kept = ({1: 2.0}, {b'a'})
@step
def echo(a, b=0, **more): return kept`;
    const options = newJob(python);
    const calls = async (...given: string[]) => {
      const code = `results = [${given.map((each) => `echo(${each})`).join()}]
output = {'same': all(repr(each) == repr(kept) and each[0] is not kept[0] for each in results)}`;
      const { rows, steps } = await script(code, options, setup);
      assert.equal(rows, [{ same: true }]);
      return steps["echo"]!.made;
    };
    assert.is(await calls("1", "{'x': 1, 'y': {8, 0}}, p=1, q=2", "Point([[]] * 2)", "table"), 4);
    assert.is(await calls("b=0, a=1", "{'y': {0, 8}, 'x': 1}, q=2, p=1", "Point([[], []])", "table"), 0);
    assert.is(await calls("1.0", "True", "'1'", "1, 1", "Point([[]])", "lambda: 1", "table.head(0)"), 7);
    assert.is(await calls("lambda: 2"), 1);
  });

  test("a retry has the same key and the last error, and a 401 is not retried", async () => {
    const setup = `seen = []
class Refused(Exception): pass
@step(retry={'attempts': 3, 'delay': 0}, quota=quota(count=100, per='1s', weigh=lambda status: 2))
def flaky(status):
  call = current_call()
  seen.append((call.key, call.attempt, repr(call.last_error)))
  if call.attempt < 3:
    error = Refused(call.attempt)
    error.status = status
    raise error
  return 'done'`;
    const code = `result = flaky(503)
try: flaky(401)
except Refused: pass
output = {'result': result, 'keys': len({key for key, *_ in seen}), 'seen': [f'{n} {last}' for _, n, last in seen]}`;
    const { rows } = await script(code, { python }, setup);
    assert.equal(rows, [
      { result: "done", keys: 2, seen: ["1 None", "2 Refused(1)", "3 Refused(2)", "1 None"] },
    ]);
    const { step, message } = await failure(() => script("flaky(404)", { python }, setup));
    assert.equal([step, message.match(/Refused: 1/g)], ["flaky", ["Refused: 1"]]);
  });

  test("a step's timeout, or its operator's, stops one attempt", async () => {
    const setup = "@step(timeout=50)\ndef hang(): time.sleep(600)";
    const code = "try: hang()\nexcept TimeoutError: output = {'late': True}";
    assert.equal((await script(code, { python }, setup)).rows, [{ late: true }]);
    const operators = {
      one: { type: "range", count: 1 },
      body: {
        type: "map",
        input: "one",
        columns: { m: "slow() if attempt == 1 else 0" },
        timeout: "1s",
        retry: { attempts: 9, delay: 0 },
      },
    };
    const { outputs } = await run(
      { setup: `${IMPORTS}@step\ndef slow(): time.sleep(600)`, operators },
      { python },
    );
    assert.equal(rowsOf(outputs["body"]!.batches), [{ n: 0, m: 0 }]);
  });

  test("a spent budget and an edited step end the run, in spite of `except Exception`", async () => {
    const options = newJob(python);
    const code = "for n in range(5):\n  try: pay(n)\n  except Exception: pass\noutput = None";
    const paying = (body: string) => `@step(cost=float)\ndef pay(n): ${body}`;
    const { reason } = await failure(() => script(code, { ...options, budget: 2 }, paying("return 1")));
    assert.is(reason, "budget");
    assert.match((await failure(() => script(code, options, paying("return 2")))).message, "version");
    const { made, reused } = (await script(code, options, paying("return 1"))).steps["pay"]!;
    assert.equal([made, reused], [3, 2]);
  });

  test("a spent budget ends a concurrent loop too", async () => {
    const operators = {
      numbers: { type: "range", count: 9 },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 3 },
      body: { type: "map", input: "start", columns: { m: "pay(row.n)" } },
      end: { type: "loopEnd", input: "body", onError: "skip" },
    };
    const setup = `${IMPORTS}@step(cost=float)\ndef pay(n): return 1`;
    const options = newJob(python);
    assert.is((await failure(() => run({ setup, operators }, { ...options, budget: 4 }))).reason, "budget");
    assert.is((await run({ setup, operators }, options)).steps["pay"]!.made, 5);
  });

  test("misuse fails by name, and is not retried", async () => {
    const setup = "@step(retry=3)\ndef run(what): return eval(what)\nclass Model: pass";
    for (const [code, expected] of [
      [`run("run('1')")`, "a step cannot call a step"],
      ["run('Model()')", "cannot keep the result of the step 'run': a value of type Model"],
      ["run(x for x in [])", "cannot tell its argument 'what' from another"],
      ["current_call()", "for use within a step"],
      ["step(len, retry='often')('')", "retry"],
    ] as const) {
      const { message, attempts } = await failure(() => script(code, { python }, setup));
      assert.match(message, expected);
      assert.is(attempts, 1);
    }
    assert.match(
      (await failure(() => script("", { python }, `${setup}\nrun('1')`))).message,
      "called in setup",
    );
  });

  test("with pickle, a step gives any object", async () => {
    const setup =
      "class Model: size = 1\n@step\ndef fit():\n  model = Model()\n  model.size = 2\n  return model";
    const options = newJob({ ...python, pickle: true });
    for (const made of [1, 0]) {
      const { rows, steps } = await script("output = {'size': fit().size}", options, setup);
      assert.equal([rows, steps["fit"]!.made], [[{ size: 2 }], made]);
    }
  });

  test.run();
}

const { test, paths } = withPrograms(suite("steps with pandas"), ["python"]);

test("DataFrames, arrays and estimators are found again by another process", async () => {
  const setup = `import numpy as np, pandas as pd
from sklearn.svm import SVC
@step
def echo(value, model=None): return value
frame = pd.DataFrame({'a': pd.array([1, None]), 'b': ['x', 'y'], 'c': [{'u', 'v', 'w'}, None]})`;
  const code = (order: string, last: number) => `same = echo(frame, SVC(C=2)).equals(frame)
echo(np.eye(2, 3, order='${order}'))
echo(frame.assign(a=${last}))
echo(0, SVC(C=${last}))
output = {'same': same}`;
  const options = newJob({ executable: paths.python });
  await script(code("C", 1), options, setup);
  // Interpreters with different options are not shared.
  const python = { executable: paths.python, packages: ["numpy"] };
  const { rows, steps } = await script(code("F", 2), { ...options, python }, setup);
  assert.equal([rows, steps["echo"]!.made, steps["echo"]!.reused], [[{ same: true }], 2, 2]);
});

test.run();
