// One seed is one scenario: a generated workflow, a mode, some faults and a schedule.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect, isDeepStrictEqual } from "node:util";
import * as fc from "fast-check";
import { plan } from "../../lib/index.ts";
import {
  checkTrace,
  type Faults,
  simulate,
  type Simulation,
  type SimulationOptions,
} from "../../lib/testing/index.ts";
import { arbitraryProgram } from "./arbitrary-program.ts";
import { answerTo, customOperators } from "./custom-operators.ts";
import { watchLeaks } from "./leaks.ts";
import { interpret } from "./oracle.ts";
import { allSteps, type Program, RATE } from "./program.ts";
import { workflowOf } from "./workflow-of.ts";

/** Runs of operators in one scenario. Many small ones find more than a few large ones. */
const BUDGET = 60;

export interface Scenario {
  program: Program;
  mode: "materialized" | "pipelined";
  faults: Faults;
  seed: number;
}

const turn = fc.oneof(fc.nat(40), fc.nat(300)).map((at) => [at]);
const chance = fc.constantFrom(0.005, 0.02, 0.1);
const steering = fc.record(
  { pause: chance, step: chance, resume: chance, timeout: chance },
  { requiredKeys: [] },
);
const fatal = fc.tuple(fc.constantFrom("cancel", "operatorError", "storeError"), turn);
const faults: fc.Arbitrary<Faults> = fc.oneof(
  { withCrossShrink: true },
  { arbitrary: fc.constant({}), weight: 5 },
  { arbitrary: steering, weight: 3 },
  {
    arbitrary: fc
      .tuple(fc.array(fatal, { minLength: 1, maxLength: 2 }), steering)
      .map(([entries, also]) => ({ ...also, ...Object.fromEntries(entries) })),
    weight: 2,
  },
);

/** What the oracle expects. The order of the operators is the plan's, and must not depend on the mode. */
export function expectedOf(program: Program, budget = Infinity): ReturnType<typeof interpret> {
  const skips = [...allSteps(program.steps)].some((step) => step.kind === "loop" && step.skips);
  if (!skips) return interpret(program, budget);
  const { regions } = plan(workflowOf(program), {
    operators: customOperators,
    mode: "materialized",
    onAsk: answerTo,
  });
  const expected = interpret(
    program,
    budget,
    regions.flatMap(({ operators }) => operators),
  );
  // Whether a conflict is skipped depends on where the states meet, which the oracle does not follow.
  return expected === "conflict" ? "too big" : expected;
}

export const arbitraryScenario: fc.Arbitrary<Scenario> = fc
  .record({
    program: arbitraryProgram.filter(
      (program) => interpret(program, 2 * BUDGET) !== "too big" && expectedOf(program, BUDGET) !== "too big",
    ),
    mode: fc.constantFrom("materialized", "pipelined"),
    faults,
    seed: fc.nat(),
  })
  .map((scenario) => {
    // An early timeout would use up an attempt that the oracle counts on.
    const hangs = [...allSteps(scenario.program.steps)].some(
      (step) => step.kind === "flaky" && step.manner === "hangs",
    );
    return hangs ? { ...scenario, faults: { ...scenario.faults, timeout: undefined } } : scenario;
  });

export function scenarioOf(seed: number): Scenario {
  return fc.sample(arbitraryScenario, { seed, numRuns: 1, unbiased: true })[0]!;
}

export type Variant = Partial<SimulationOptions> & { language?: "python" };

export function play(
  { program, ...options }: Scenario,
  { language, ...more }: Variant = {},
): Promise<Simulation> {
  const rules = { check: false, timeout: 20_000 };
  return simulate(workflowOf(program, language), {
    operators: customOperators,
    onAsk: answerTo,
    ...rules,
    ...options,
    ...more,
  });
}

/** Each property that the scenario breaks, as "name: how". */
export async function brokenProperties(scenario: Scenario, variant?: Variant): Promise<string[]> {
  const { value: simulation, leaks } = await watchLeaks(() => play(scenario, variant));
  const broken = checkTrace(simulation.trace).map(({ guarantee, message }) => `${guarantee}: ${message}`);
  const disagreement = compareWithOracle(scenario, simulation);
  if (disagreement) broken.push(`oracle: ${disagreement}`);
  broken.push(...excessRates(scenario, simulation));
  if (leaks.length > 0) broken.push(`nothingLeft: ${leaks.join(" and ")} outlived the run`);
  return broken;
}

function* excessRates({ program }: Scenario, { trace }: Simulation): Iterable<string> {
  for (const step of allSteps(program.steps)) {
    // An output is emptied between its turn and its start, which may take any time.
    if (!("limited" in step) || !step.limited || program.outputs.includes(step.id)) continue;
    const starts: number[] = [];
    let now = 0;
    for (const seen of trace) {
      if (seen.type === "timer") now = seen.now;
      if (seen.type === "event" && seen.event.type === "attemptStarted" && seen.event.operator === step.id)
        starts.push(now);
    }
    if (starts.some((start, at) => start - (starts[at - RATE.count] ?? -Infinity) < RATE.per - 1e-6))
      yield `rate: ${step.id} started at ${starts.join(", ")} ms`;
  }
}

export function compareWithOracle(
  { program }: Pick<Scenario, "program">,
  { result, error, trace }: Simulation,
): string | undefined {
  const expected = expectedOf(program);
  const injected = (fault: string) =>
    trace.some((seen) => seen.type === "injected" && seen.fault.endsWith(fault));
  // The oracle does not know which attempt that took, or which iteration.
  const isAbsorbed =
    injected("operatorError") &&
    trace.some((seen) => seen.type === "sent" && seen.message.type === "abandon");
  if (error) {
    // Of two things that would each end the run, either may come first.
    const isPlanned = /two different new values|a planned failure|its timeout|maxFailures/.test(
      error.message,
    );
    const isDue =
      (error.name === "AbortError" && injected("cancel")) ||
      (error.name === "RunError" && error.message.includes("the simulation made") && injected("Error")) ||
      (error.name === "RunError" && isPlanned && (typeof expected === "string" || isAbsorbed));
    return isDue ? undefined : `the run ended with ${error.name}: ${error.message}`;
  }
  if (isAbsorbed) return undefined;
  if (typeof expected === "string") return `the run completed in spite of a ${expected}`;
  const actual = JSON.parse(JSON.stringify(result), (key, value) => (key === "message" ? undefined : value));
  for (const part of ["outputs", "operators", "loops"] as const) {
    for (const id of new Set([...Object.keys(actual[part]), ...Object.keys(expected[part])])) {
      const [got, wanted] = [actual[part][id], expected[part][id]];
      if (!isDeepStrictEqual(got, wanted))
        return `${part}.${id} is ${JSON.stringify(got)}, not ${JSON.stringify(wanted)}`;
    }
  }
  return undefined;
}

/** Throws, with the smallest scenario that still fails, if this seed's breaks a property. */
export async function checkSeed(seed: number, variant?: Variant): Promise<void> {
  const property = fc.asyncProperty(arbitraryScenario, async (scenario) => {
    const broken = await brokenProperties(scenario, variant);
    if (broken.length > 0) throw new Error(broken.join("\n"));
  });
  const details = await fc.check(property, { seed, numRuns: 1, unbiased: true });
  if (!details.failed) return;
  const [scenario] = details.counterexample!;
  const { program, ...options } = scenario;
  const traceFile = join(mkdtempSync(join(tmpdir(), "dalsegno-")), `seed-${seed}.trace`);
  const saved = await play(scenario, { ...variant, traceFile }).then(
    () => `To see it: dalsegno inspect ${traceFile}`,
    (error) => `It could not be saved: ${error}`,
  );
  const { operators, outputs } = workflowOf(program, variant?.language);
  const lines = [
    `seed ${seed} fails. After ${details.numShrinks} shrinks:`,
    (details.errorInstance as Error).message,
    ...Object.entries(operators).map((entry) => `  ${entry.map((part) => JSON.stringify(part)).join(": ")},`),
    inspect({ outputs, ...options }, { depth: 3, breakLength: Infinity }),
    saved,
  ];
  throw new Error(lines.join("\n"));
}
