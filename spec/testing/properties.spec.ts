import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { Subject } from "rxjs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { formatTrace } from "../../lib/testing/index.ts";
import { readTrace } from "../../lib/inspector/trace/read-trace.ts";
import { watchLeaks } from "./leaks.ts";
import { allSteps, forms, type Loop, manners, operationKinds, type Step } from "./program.ts";
import { checkSeed, expectedOf, play, scenarioOf } from "./scenario.ts";

const seeds = (first: number, count: number) => Array.from({ length: count }, (_, at) => first + at);

for (const first of [1, 501, 1001, 1501]) {
  test(`schedules ${first} to ${first + 499} agree with the oracle and keep every guarantee`, async () => {
    for (const seed of seeds(first, 500)) await checkSeed(seed);
  });
}

test("generated workflows do the same in Python", async () => {
  for (const seed of seeds(1, 30)) await checkSeed(seed, { language: "python" });
});

test("a seed replays every generated run exactly, in both languages", async () => {
  for (const seed of seeds(1, 60)) {
    const variant = seed % 3 === 0 ? ({ language: "python" } as const) : {};
    const [one, other] = [await play(scenarioOf(seed), variant), await play(scenarioOf(seed), variant)];
    assert.ok(one.exact, `seed ${seed}`);
    assert.ok(formatTrace(one.trace) === formatTrace(other.trace), `seed ${seed}`);
  }
});

test("a failing seed is shrunk, and saved for the inspector", async () => {
  const report = await checkSeed(1, { maxTurns: 3 }).then(() => "it passed", String);
  assert.match(report, /seed 1 fails\. After [1-9]\d* shrinks:\nends: the run did not end/);
  const traceFile = /dalsegno inspect (.+)$/.exec(report)![1]!;
  assert.is((await readTrace(traceFile, () => {})).truncated, false);
  rmSync(dirname(traceFile), { recursive: true });
});

test("a timer or a subscription that is left behind is noticed", async () => {
  const { value, leaks } = await watchLeaks(async () => ({
    timer: setTimeout(() => {}, 60_000),
    subscription: new Subject().subscribe(),
  }));
  clearTimeout(value.timer);
  assert.equal(leaks, ["1 timers", "1 subscriptions"]);
});

test("the 2,000 scenarios hold every feature that they are meant to, ten times or more", () => {
  const counts = new Map<string, number>();
  for (const seed of seeds(1, 2000)) {
    for (const feature of new Set(featuresOf(seed))) counts.set(feature, (counts.get(feature) ?? 0) + 1);
  }
  const wanted = [
    ...forms,
    ...operationKinds,
    "materialized",
    "pipelined",
    "pause",
    "step",
    "resume",
    "cancel",
    "operatorError",
    "storeError",
    "timeout",
    ...manners.map((manner) => `skipped after it fails ${manner}`),
    ...[1, 2, 3].map((depth) => `skip at depth ${depth}`),
    "skip of an inner loop",
    "skip of a snippet's failure",
    "skip in lanes",
    "question in lanes",
    "guarded",
    "limited",
    "depth 5",
    "siblings",
    "consecutive",
    "diamond",
    "side input",
    "side branch",
    "no iterations",
    "concurrency",
    "workers",
    "listed inside",
    "last",
  ];
  assert.equal(
    wanted.filter((feature) => (counts.get(feature) ?? 0) < 10),
    [],
  );
});

function* featuresOf(seed: number): Iterable<string> {
  const { program, mode, faults } = scenarioOf(seed);
  const expected = expectedOf(program);
  if (typeof expected === "string") return;
  yield* [mode, ...Object.entries(faults).flatMap(([fault, when]) => (when ? fault : []))];
  const inputsOf = (step: Step) =>
    step.kind === "loop" ? [step.input] : step.kind === "source" ? [] : step.inputs;
  const resultOf = (step: Step) => (step.kind === "loop" ? step.end : step.id);
  const ran = (step: Step) => expected.operators[step.id]!.runs > 0;

  function* walk(steps: Step[], around: Loop[]): Iterable<string> {
    const loop = around.at(-1);
    const own = [loop?.id, ...steps.map(resultOf)];
    const read = [...steps.flatMap(inputsOf), ...(loop?.endInputs ?? [])];
    const loops = steps.filter((step) => step.kind === "loop");
    if (loops.some((one) => loops.some((other) => one !== other && one.input === other.input)))
      yield "siblings";
    if (loops.some((one) => loops.some((other) => one.end === other.input))) yield "consecutive";
    for (const step of steps.filter(ran)) {
      const inputs = inputsOf(step);
      if (loop && inputs.some((input) => !own.includes(input))) yield "side input";
      else if (loop && new Set(inputs).size > 1) yield "diamond";
      if (loop && !read.includes(resultOf(step))) yield "side branch";
      if (loop && program.outputs.includes(step.id)) yield "listed inside";
      if ("workers" in step && step.workers > 1) yield "workers";
      yield step.kind;
      if ("guarded" in step) yield* (["guarded", "limited"] as const).filter((policy) => step[policy]);
      if (step.kind === "ask" && around.some(({ concurrency }) => concurrency > 1)) yield "question in lanes";
      if (step.kind !== "loop") continue;
      yield* [step.form, step.collect, `depth ${around.length + 1}`];
      if (step.concurrency > 1) yield "concurrency";
      if (step.body.length > 0 && !step.body.some(ran)) yield "no iterations";
      for (const { operator } of expected.loops[step.id]!.failures ?? []) {
        const failed = [...allSteps(step.body)].find((each) => resultOf(each) === operator)!;
        yield `skip at depth ${Math.min(around.length + 1, 3)}`;
        yield "manner" in failed ? `skipped after it fails ${failed.manner}` : "skip of a snippet's failure";
        if (!step.body.includes(failed)) yield "skip of an inner loop";
        if ([...around, step].some(({ concurrency }) => concurrency > 1)) yield "skip in lanes";
      }
      yield* walk(step.body, [...around, step]);
    }
  }
  yield* walk(program.steps, []);
}

test.run();
