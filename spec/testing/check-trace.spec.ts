// Each check must be able to fail: it is given a sound trace with one thing changed.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator } from "../../lib/index.ts";
import {
  checkTrace,
  formatTrace,
  type Guarantee,
  guarantees,
  type Observation,
  simulate,
  type Trace,
} from "../../lib/testing/index.ts";
import { twoByTwo } from "./workflows.ts";

function forger(trace: Trace) {
  const lines = trace.map((seen) => formatTrace([seen]));
  function find(text: string, from = 0): number {
    const at = lines.findIndex((line, index) => index >= from && line.startsWith(text));
    assert.ok(at >= 0, `the trace has no "${text}"`);
    return at;
  }
  const without = (text: string, from = 0) => trace.toSpliced(find(text, from), 1);
  const twice = (text: string) => trace.toSpliced(find(text), 0, trace[find(text)]!);
  const moved = (text: string, before: string) =>
    without(text).toSpliced(find(before), 0, trace[find(text)]!);
  const changed = (text: string, change: (seen: never) => object) =>
    trace.with(find(text), { ...trace[find(text)], ...change(trace[find(text)] as never) } as Observation);
  return { trace, lines, find, without, twice, moved, changed };
}

const sound = await simulate(twoByTwo, { seed: 1, mode: "pipelined", channelCapacity: 1 });
const { trace, lines, find, without, twice, moved, changed } = forger(sound.trace);

/** Gives its rows, and then fails: in the first attempt, and in every one for the row 0. */
const shaky = defineOperator({
  type: "shaky",
  open(_, { attempt }) {
    let fails = attempt === 1;
    return {
      batch(batch) {
        fails ||= batch.getChild("n")!.get(0) === 0;
        return batch;
      },
      finish() {
        if (fails) throw new Error("not yet");
      },
    };
  },
});
const { innerEnd } = twoByTwo.operators;
const skipping = {
  ...twoByTwo.operators,
  first: { type: "limit", input: "inner", count: 1 },
  body: { type: shaky, input: "first", retry: 2 },
  innerEnd: { ...innerEnd!, onError: "skip" },
};
const failing = forger((await simulate({ ...twoByTwo, operators: skipping }, { seed: 1 })).trace);

const eachState = (change: (state: { loop_counter: number }) => object) => (seen: { states: never[] }) => ({
  states: seen.states.map((state: { loop_counter: number }) => ({ ...state, ...change(state) })),
});

const passesOuter = "worker:innerEnd asks for writeState state:innerEnd [outer";
const reset = "worker:innerEnd is through with create result:innerEnd";
const paused: Observation = { type: "event", event: { type: "paused" } };

const forgeries: [Guarantee, string, () => Observation[]][] = [
  ["fifo", "out of turn", () => moved("worker:body gets data", "worker:body gets state")],
  ["fifo", "did not take initialize", () => without("worker:body handles initialize")],
  ["fifo", "not given the batches", () => without("worker:body calls batch")],
  ["bounded", "over 1", () => moved("worker:inner sends data", "worker:body gets state")],
  ["stateBeforeData", "state too late", () => moved("worker:inner sends data", "worker:inner sends state")],
  ["stateBeforeData", "without ending", () => without("worker:body sends endOfChannel")],
  [
    "stateBeforeData",
    "states after rows",
    () => moved("worker:outer asks for append", "worker:outer asks for writeState"),
  ],
  [
    "countersBalance",
    "loop_counter -1, not 0",
    () =>
      changed(
        passesOuter,
        eachState(() => ({ loop_counter: -1 })),
      ),
  ],
  [
    "countersBalance",
    "outside that loop",
    () =>
      changed(
        passesOuter,
        eachState(() => ({ loop_start_id: "inner" })),
      ),
  ],
  ["countersBalance", "twice", () => twice("worker:body sends state")],
  ["countersBalance", "dropped the state", () => without("worker:body sends state")],
  ["consumedOnce", "twice", () => twice("worker:innerEnd calls advance")],
  [
    "consumedOnce",
    "another state",
    () => changed("worker:innerEnd calls advance", () => ({ state: { iteration: 0 } })),
  ],
  ["reentryAfterRead", "no jump", () => without("worker:innerEnd sends jump")],
  [
    "reentryAfterRead",
    "not yet written",
    () => without("worker:innerEnd is through with writeState input-state"),
  ],
  ["reentryAfterRead", "had not read", () => without("controller is through with readState")],
  [
    "reentryAfterRead",
    "before the jump",
    () => moved("worker:innerEnd asks for writeState input-state", "worker:innerEnd sends jump"),
  ],
  [
    "reentryAfterRead",
    "before the write was complete",
    () => moved("controller asks for readState", "worker:innerEnd sends jump"),
  ],
  ["iterationsApart", "still on their way", () => without("worker:body gets endOfChannel")],
  [
    "iterationsApart",
    "from another iteration",
    () =>
      changed(
        passesOuter,
        eachState(() => ({ content: { iteration: 1 } })),
      ),
  ],
  [
    "iterationsApart",
    `in another iteration of "outer"`,
    () => trace.filter((_, at) => !/(create|release) result:innerEnd/.test(lines[at]!) || at <= find(reset)),
  ],
  ["oneReset", "before resetting it", () => without(reset)],
  ["oneReset", "2 times", () => twice(reset)],
  ["oneReset", "recreated", () => twice("coordinator:4 is through with create result:outerEnd")],
  ["runsOnce", "twice", () => twice("worker:body calls open")],
  [
    "runsOnce",
    "out of turn",
    () => changed("worker:innerEnd sends workerCompleted", () => ({ message: { type: "workerCompleted" } })),
  ],
  [
    "attemptLeavesNothing",
    "in a failed attempt",
    () =>
      failing.trace.filter(
        (_, at) =>
          at < failing.find("worker:body calls open") ||
          !/(create|release) result:body/.test(failing.lines[at]!),
      ),
  ],
  [
    "attemptLeavesNothing",
    "went on with a failed attempt",
    () => failing.without("worker:body calls open", failing.find("worker:body gets initialize (attempt 2)")),
  ],
  [
    "skipLeavesNothing",
    "took the rows",
    () => failing.changed("worker:innerEnd calls skip", () => ({ call: "advance" })),
  ],
  [
    "skipLeavesNothing",
    "took a change",
    () => failing.changed("worker:innerEnd calls skip", () => ({ state: { iteration: 0 } })),
  ],
  [
    "skipLeavesNothing",
    "in a skipped iteration",
    () =>
      failing.trace.filter(
        (_, at) =>
          at < failing.find("worker:body calls open") ||
          !/(create|release) result:first/.test(failing.lines[at]!),
      ),
  ],
  [
    "balanceAfterSkip",
    "not [outer #0 at 0]",
    () =>
      failing.changed(
        passesOuter,
        eachState(() => ({ loop_counter: 1 })),
      ),
  ],
  [
    "balanceAfterSkip",
    "came inner #2",
    () =>
      failing.changed("controller sends enter inner #1", ({ message }: { message: { reentry: object } }) => ({
        message: { ...message, reentry: { ...message.reentry, content: { iteration: 2 } } },
      })),
  ],
  ["stillWhilePaused", "while paused", () => trace.toSpliced(find("worker:body calls open"), 0, paused)],
  ["ends", "ended 0 times", () => without("event completed")],
  ["ends", "in spite of", () => [{ type: "injected", fault: "storeError" }, ...trace]],
  [
    "ends",
    "in spite of a cancel",
    () => changed("controller gets jump", () => ({ message: { type: "cancel" } })),
  ],
  ["nothingLeft", "worker:body is still alive", () => without("worker:body is terminated and stops")],
  ["nothingLeft", "never released", () => without("coordinator:4 is through with release input-state:outer")],
  ["nothingLeft", "still on their way", () => without("worker:body gets terminate")],
  ["nothingLeft", "left a timer", () => [...trace, { type: "timerLeft", actor: "worker:body" }]],
  ["nothingLeft", "not closed", () => without("the store is closed")],
];

for (const [guarantee, words, forge] of forgeries) {
  test(`${guarantee} finds "${words}"`, () => {
    for (const each of [trace, failing.trace]) assert.equal(checkTrace(each, [guarantee]), []);
    assert.match(checkTrace(forge(), [guarantee])[0]?.message ?? "nothing was found", words);
  });
}

test("every guarantee has a forgery above", () => {
  assert.equal([...new Set(forgeries.map(([guarantee]) => guarantee))], [...guarantees]);
});

test("an unknown guarantee is refused", () => {
  assert.throws(() => checkTrace(trace, ["fair" as Guarantee]), /there is no guarantee "fair"/);
});

test.run();
