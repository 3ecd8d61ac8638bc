import { test } from "uvu";
import * as assert from "uvu/assert";
import { cases, checkCase, type Runner } from "../support/cases.ts";

const accepts = (name: string, run: Runner) =>
  checkCase(
    cases.find((each) => each.name === name)!,
    run,
  ).then(
    () => true,
    () => false,
  );

const accumulated = ({ rows = [1, 2, 3], iterations = 3, runs = 1, total = 4.146264369941973 }) =>
  accepts("loops/accumulator", async () => ({
    outputs: { end: rows.map((n) => ({ n })) },
    loops: { start: { iterations, variables: { i: 3, total, seen: [0, 1, 2] } } },
    operators: { nums: { runs } },
  }));

test("the checker forgives a fraction's last bits, and no other difference", async () => {
  assert.ok(await accumulated({ total: 4.146264369941974 }));
  for (const wrong of [
    { rows: [1, 3, 2] },
    { rows: [1, 2] },
    { iterations: 2 },
    { runs: 3 },
    { total: 4.146 },
  ]) {
    assert.not.ok(await accumulated(wrong), JSON.stringify(wrong));
  }
});

test("a case that should fail needs the right error, with the right words", async () => {
  const failing = (name: string, message: string) =>
    accepts("loops/endless", () => Promise.reject(Object.assign(new Error(message), { name })));
  assert.ok(await failing("RunError", "maxIterations is 5"));
  assert.not.ok(await failing("TypeError", "maxIterations is 5"));
  assert.not.ok(await failing("RunError", "too many"));
  assert.not.ok(await accepts("loops/endless", async () => ({})));
});

test.run();
