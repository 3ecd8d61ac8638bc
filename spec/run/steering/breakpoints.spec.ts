import { test } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore } from "../../../lib/iceberg/index.ts";
import { run, start } from "../../../lib/index.ts";
import { js, rejection } from "../../support/report.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

const scaling = (call = ({ row, factor }) => row.n * factor, end = {}) =>
  js({
    n: { type: "range", count: 4 },
    s: { type: "loopStart", input: "n", initialization: "i = 0; factor = 1" },
    m: { type: "map", input: "s", columns: { n: call } },
    e: { type: "loopEnd", input: "m", ...end },
  });
const numbers = (result) => result.outputs.e.toArray().map(({ n }) => n);
const nextPause = (execution) =>
  new Promise((resolve) =>
    execution.events$.subscribe((event) => event.type === "paused" && resolve(event.reason)),
  );

for (const mode of ["materialized", "pipelined"]) {
  test(`a breakpoint pauses before each run of an operator, ${mode}`, async () => {
    let calls = 0;
    const execution = start(
      scaling(() => calls++),
      { mode },
    );
    void execution.setBreakpoints([{ before: "m" }]);
    for (const expected of [0, 1]) {
      assert.equal([await nextPause(execution), calls], ['before "m"', expected]);
      if (expected === 1) await execution.setBreakpoints([]);
      execution.resume();
    }
    assert.equal(numbers(await execution.result), [0, 1, 2, 3]);
  });

  test(`a condition pauses before its iteration, where variables can be edited, ${mode}`, async () => {
    const execution = start(scaling(), { mode });
    void execution.setBreakpoints([{ loop: "s", when: "i === 2" }]);
    await rejection(execution.setVariables("s", { factor: 10 }), "Error", "only while the run is paused");
    assert.match(await nextPause(execution), "i === 2");
    await rejection(execution.setVariables("s", { factr: 10 }), "Error", 'did you mean "factor"');
    await execution.setVariables("s", { factor: 10 });
    execution.resume();
    assert.equal(numbers(await execution.result), [0, 1, 20, 30]);
  });
}

test("a failure pauses before it skips, and not before a retry", async () => {
  const workflow = scaling(({ i }) => (i === 1 ? assert.unreachable("broken") : i), { onError: "skip" });
  Object.assign(workflow.operators.m, { retry: { attempts: 2, delay: 0 } });
  const execution = start(workflow);
  void execution.setBreakpoints([{ onFailure: true }]);
  assert.match(await nextPause(execution), /after 2 attempts.*broken/);
  assert.is((await execution.variables()).s.i, 1);
  execution.resume();
  assert.equal(numbers(await execution.result), [0, 2, 3]);
});

test("a bad breakpoint is refused, and one that fails pauses with its error", async () => {
  const execution = start(scaling(), { paused: true });
  await rejection(execution.setBreakpoints([{ before: "mm" }]), "WorkflowError", 'did you mean "m"');
  await rejection(execution.setBreakpoints([{ loop: "s", when: "i ===" }]), "WorkflowError", "when");
  await execution.setBreakpoints([{ loop: "s", when: "missing > 1" }]);
  await execution.pause();
  execution.resume();
  assert.match(await nextPause(execution), "missing is not defined");
  execution.cancel();
  await rejection(execution.result, "AbortError");
});

test("a store commits an edit", async () => {
  const [workflow, folder] = [scaling(), temporaryFolder()];
  const execution = start(workflow, { store: icebergStore(folder), paused: true });
  await execution.step();
  await execution.setVariables("s", { factor: 5 });
  execution.cancel();
  await rejection(execution.result, "AbortError");
  assert.equal(numbers(await run(workflow, { store: icebergStore(folder) })), [0, 5, 10, 15]);
});

test.run();
