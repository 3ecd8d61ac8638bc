import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../../lib/index.ts";
import { pythonInterpreters } from "../../../lib/snippets/python/interpreters.ts";
import { rowsOf } from "../../../lib/tables/row-reader.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { failure, Python, rows, THREE, until } from "./harness.ts";

test.before(() => pythonInterpreters.limit(1));
test.after(() => pythonInterpreters.limit(Infinity));

/** Python, then JavaScript that waits, then Python again. */
function waiting(wait: () => Promise<unknown>) {
  const operators = {
    numbers: { type: "range", count: 1 },
    before: { type: "script", input: "numbers", code: "output = table" },
    middle: { type: "filter", input: "before", where: () => wait().then(() => true) },
    after: {
      type: "script",
      input: "middle",
      tables: { side: "numbers" },
      code: "output = {'size': len(side)}",
    },
  };
  return { operators };
}

test("a warmed interpreter serves five runs that all wait in JavaScript at once", async () => {
  await pythonInterpreters.warm({}, { count: 3 });
  assert.is(pythonInterpreters.count, 1);
  let arrived = 0;
  const meet = () => ((arrived += 1), until(() => arrived === 5));
  const results = await Promise.all(Array.from({ length: 5 }, () => run(waiting(meet))));
  for (const { outputs } of results) assert.equal(rowsOf(outputs["after"]!.batches), [{ size: 1 }]);
  assert.is(pythonInterpreters.count, 1);
});

test("a run with variables or an import keeps its interpreter, and one that waits for it can be cancelled", async () => {
  const holders = [
    (python: Python) => python.enter("i = 1"),
    (python: Python) => python.script("import random\nrandom.seed(1)\noutput = None"),
    (python: Python) => python.script("import decimal\ndecimal.getcontext().prec = 3\noutput = None"),
  ];
  for (const hold of holders) {
    const holder = await Python.open();
    await hold(holder);
    const signal = AbortSignal.timeout(300);
    await failure(() =>
      run(
        waiting(async () => assert.unreachable("it had the interpreter")),
        { signal },
      ),
    ).then((error) => assert.not.match(error.message, "it had the interpreter"));
    const next = run(waiting(async () => {}));
    await holder.close();
    assert.is((await next).outputs["after"]!.numRows, 1);
  }
});

test("an idle interpreter of another kind makes room", async () => {
  const python = await Python.open({ wheels: temporaryFolder() });
  assert.equal(rows(await python.script("output = table")), rows(THREE));
  assert.is(pythonInterpreters.count, 1);
  await python.close();
});

test("closing waits for the run that needs its interpreter", async () => {
  const python = await Python.open();
  const namespace = await python.enter("i = 1");
  const closed = pythonInterpreters.close();
  assert.is((await namespace.read()).i, 1);
  await python.close();
  await closed;
  assert.is(pythonInterpreters.count, 0);
});

test("a bad count, a failed start and an abort are reported", async () => {
  assert.throws(() => pythonInterpreters.limit(0), /limit must be a whole number from 1, but is 0/);
  assert.match((await failure(() => pythonInterpreters.warm({}, { count: 1.5 }))).message, "count");
  assert.match(
    (await failure(() => pythonInterpreters.warm({ executable: "./absent" }))).message,
    "no such program",
  );
  assert.is(
    (await failure(() => pythonInterpreters.warm({}, { signal: AbortSignal.abort() }))).name,
    "AbortError",
  );
});

test.run();
