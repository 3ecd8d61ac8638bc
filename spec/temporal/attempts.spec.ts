// Which attempts count against an activity. No server takes part.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Attempts } from "../../lib/temporal/worker/attempts.ts";

/** How many of these attempts, a minute apart, are made. */
function made(endings: readonly string[]): number {
  let count;
  for (const [before, ending] of endings.entries()) {
    const attempts = new Attempts(before + 1, count);
    if (attempts.areUsedUp) return before;
    if (ending === "lostAfterProgress") attempts.progress();
    count = ending.startsWith("lost") ? attempts.ifLost : attempts.end(ending, before * 60_000);
    if (!count) return before + 1;
  }
  return endings.length;
}

const times = (count: number, ...endings: string[]) => Array.from({ length: count }, () => endings).flat();

test("the tenth failure or lost worker without progress is the last", () => {
  assert.is(made(times(50, "lost")), 10);
  assert.is(made(times(50, "failed")), 10);
  assert.is(made(times(50, "lost", "handedBack", "failed", "outage")), 19);
  assert.ok(new Attempts(11, undefined).areUsedUp);
});

test("restarts and progress never use the attempts up", () => {
  assert.is(made(times(50, "handedBack")), 50);
  assert.is(made(times(50, "lostAfterProgress", "lost", "failed")), 150);
});

test("a store may be away for half an hour at a time", () => {
  assert.is(made(times(50, "outage")), 32);
  assert.is(made([...times(25, "outage"), "lostAfterProgress", ...times(25, "outage")]), 51);
});

test.run();
