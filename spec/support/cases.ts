// The workflows in spec/cases, each with what it must give, and the check that a way of running gives it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Test } from "uvu";
import * as assert from "uvu/assert";
import type { Workflow } from "../../lib/index.ts";

interface Success {
  outputs: Record<string, unknown[]>;
  /** These three list only the loops, operators and variables that the case is about. */
  iterations: Record<string, number>;
  runs: Record<string, number>;
  variables?: Record<string, Record<string, unknown>>;
}

interface Failure {
  error: string;
  mentions: string[];
}

export interface Case {
  /** Folder and file, as in `loops/single`. */
  name: string;
  about: string;
  workflow: Workflow;
  expect: Success | Failure;
}

/** Gives a run's result, or anything else with the same JSON, and rejects as `run` does. */
export type Runner = (workflow: Workflow) => Promise<unknown>;

const folder = join(import.meta.dirname, "../cases");

export const cases: Case[] = ["loops", "tables"].flatMap((kind) =>
  readdirSync(join(folder, kind)).map((file) => ({
    name: `${kind}/${file.replace(/\.json$/, "")}`,
    ...JSON.parse(readFileSync(join(folder, kind, file), "utf8")),
  })),
);

/** Adds a test for every case to a suite: `testCases(test, (workflow) => run(workflow, options))`. */
export function testCases<Context>(test: Test<Context>, run: Runner, chosen = cases): void {
  for (const each of chosen) test(`${each.name}: ${each.about}`, () => checkCase(each, run));
}

export async function checkCase({ workflow, expect }: Case, run: Runner): Promise<void> {
  if ("error" in expect) {
    const error = await run(workflow).then(
      () => assert.unreachable(`ran, but should give a ${expect.error}`),
      (thrown) => thrown,
    );
    assert.is(error.name, expect.error, error.stack);
    for (const word of expect.mentions) assert.match(error.message, word);
    return;
  }

  const { outputs, loops, operators } = JSON.parse(JSON.stringify(await run(workflow)));
  const actual = {
    outputs,
    iterations: forKeys(expect.iterations, (id) => loops[id]?.iterations),
    runs: forKeys(expect.runs, (id) => operators[id]?.runs),
    variables: forKeys(expect.variables ?? {}, (id, names) =>
      forKeys(names, (name) => loops[id]?.variables[name]),
    ),
  };
  const expected = { variables: {}, ...expect };
  assert.equal(forgiveRounding(actual, expected), expected);
}

function forKeys<Value>(object: Record<string, Value>, read: (key: string, value: Value) => unknown) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, read(key, value)]));
}

/** The actual value, but with the expected fraction wherever the two differ only in their last bits. */
function forgiveRounding(actual, expected): unknown {
  if (typeof actual === "number" && typeof expected === "number" && !Number.isInteger(expected)) {
    return Math.abs(actual - expected) <= 1e-12 * Math.abs(expected) ? expected : actual;
  }
  if (Array.isArray(actual)) return actual.map((item, index) => forgiveRounding(item, expected?.[index]));
  if (typeof actual !== "object" || actual === null) return actual;
  return forKeys(actual, (key, value) => forgiveRounding(value, expected?.[key]));
}
