import { test } from "uvu";
import * as assert from "uvu/assert";
import { Progress } from "../../lib/cli/progress.ts";

/** All the events come at the start, and the line is drawn after 10 s. */
function lineAfter(...events) {
  const progress = new Progress();
  for (const event of events) progress.note(event, 0);
  return progress.describe(10_000);
}

const started = (loop, iteration, more = {}) => ({ type: "iterationStarted", loop, iteration, ...more });
const ended = (loop, iteration, again = true) => ({ type: "iterationEnded", loop, iteration, again });
const ran = (loop, iteration) => ({ type: "iterationRan", loop, iteration, phase: "finished" });

test("it tells done of total, the rate, failures, the time left and retries", () => {
  const skipped = { type: "iterationSkipped", loop: "a", iteration: 19 };
  const line = lineAfter(started("a", 0, { total: 1200 }), { type: "retrying" }, skipped, ended("a", 19));
  assert.is(line, "10.0 s  a: 20 of 1,200, 2.0/s, 1 failed, 10 min left  1 retried");
});

test("it tells the calls made, reused and failed, and their cost", () => {
  const call = (outcome, cost = 0) => ({ type: "callEnded", step: "chat", outcome, cost });
  const line = lineAfter(call("made", 0.1), call("made", 0.2), call("reused"), call("failed"));
  assert.is(line, "10.0 s  running  calls: 2 made, 1 reused, 1 failed, cost 0.3");
});

test("after a resume, the rate is of this process's iterations", () => {
  assert.is(
    lineAfter(started("a", 90, { total: 100 }), ended("a", 94)),
    "10.0 s  a: 95 of 100, 0.50/s, 10 s left",
  );
});

test("a concurrent loop counts what is done behind a slow iteration, and hides the loops in its lanes", () => {
  const inner = started("b", 0, { outer: [{ loop: "a", iteration: 3 }] });
  const line = lineAfter(started("a", 0, { total: 4 }), ran("a", 1), ran("a", 2), inner);
  assert.is(line, "10.0 s  a: 2 of 4, 0.20/s, 10 s left");
});

test("an inner loop shows until it ends or is abandoned", () => {
  const both = [started("a", 0), started("b", 0)];
  assert.is(lineAfter(...both), "10.0 s  a: 0 iterations > b: 0 iterations");
  assert.is(lineAfter(...both, ended("a", 0)), "10.0 s  a: 1 iteration, 0.10/s");
  assert.is(lineAfter(...both, ended("b", 0, false), ended("a", 0, false)), "10.0 s  running");
});

test.run();
