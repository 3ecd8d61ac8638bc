import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, range, run } from "../../lib/index.ts";
import { memoryFiles, storeOn } from "../iceberg/memory-files.ts";
import { js, rejection, report } from "../support/report.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const numbers = { type: "range", count: 2 };

test("setup runs once, reads the parameters, and lends its names to every snippet", async () => {
  const setup =
    "let calls = 0; const client = new AbortController(); function next() { return ++calls * by }";
  const { rows, loops } = await range(2)
    .parameters({ by: { type: "integer" } })
    .loop({
      id: "sum",
      initialization: (scope) => ({ ...scope, i: 0, total: scope.next() }),
      body: (one) =>
        one
          .map({ text: "next()", fn: ({ next }) => next(), live: "!client.signal.aborted" })
          .script("output = { ...table.get(0), calls }"),
      update: "i += 1; total += calls",
    })
    .run({ language: "javascript", setup, parameters: { by: 10 }, store: storeOn(memoryFiles()) });
  assert.equal(rows, [
    { n: 0, text: 20, fn: 30, live: true, calls: 3 },
    { n: 1, text: 40, fn: 50, live: true, calls: 5 },
  ]);
  assert.equal(loops.sum.variables, { i: 2, total: 18 });
});

test("a variable hides a name of setup, and leaves it as it is", async () => {
  const operators = {
    numbers,
    start: { type: "loopStart", input: "numbers" },
    end: { type: "loopEnd", input: "start", update: "i += 1; k += 1" },
    after: { type: "map", input: "end", columns: { n: "k" } },
  };
  const { outputs, loops } = await report(js(operators, { setup: { javascript: "k = 5" } }));
  assert.equal([loops.start.variables.k, outputs.after], [7, [{ n: 5 }, { n: 5 }]]);
});

test("a relative import starts from the workflow's folder, on threads too", async () => {
  const directory = `${temporaryFolder({ "it's #1/a.mjs": "export const a = 2", "b.mjs": "export const b = 3" })}/it's #1`;
  const operators = {
    numbers,
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 2 },
    body: { type: "map", input: "start", columns: { n: "a * (await import(`../${'b'}.mjs`)).b" } },
    end: { type: "loopEnd", input: "body" },
  };
  const workflow = js(operators, { setup: "const { a } = await import('./a.mjs')" });
  for (const threads of [1, 2])
    assert.equal((await report(workflow, { directory, threads })).outputs.end, [{ n: 6 }, { n: 6 }]);
});

test("check compiles it, and only a run runs it", async () => {
  const failing = js({ numbers }, { setup: "\nnull.x" });
  await check(failing);
  assert.match((await rejection(run(failing), "RunError")).message, /^setup, line 2: TypeError/);
  await rejection(check(js({ numbers }, { setup: "a b" })), "WorkflowError", "setup, line 1: SyntaxError");
  await rejection(check(js({ numbers }, { setup: () => {} })), "WorkflowError", '"setup" must be text');
  await rejection(check(js({ numbers }, { setup: { pyton: "" } })), "WorkflowError", '"python"');
});

test.run();
