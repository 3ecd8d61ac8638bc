// Runs spec/**/*.spec.ts under the current folder, a process for each file and a file for each core.
// Usage: npm test -- [--no-skips] [--timeout SECONDS] [PART OF A PATH]...
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { listFiles } from "./build/list-files.ts";
import { runSpec, type Outcome } from "./test/run-spec.ts";

const { values, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: { "no-skips": { type: "boolean" }, timeout: { type: "string", default: "900" } },
});

const specs = listFiles("spec")
  .map((name) => join("spec", name))
  .filter((path) => path.endsWith(".spec.ts"));
const chosen = specs.filter((path) => filters.length === 0 || filters.some((part) => path.includes(part)));
const outcomes: Outcome[] = [];

async function work(queue: Iterable<string>): Promise<void> {
  for (const file of queue) {
    const started = performance.now();
    const outcome = await runSpec(file, Number(values.timeout));
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    const failed = outcome.failures.length > 0;
    console.log(`${failed ? "FAIL" : "ok  "} ${file} (${outcome.passed} in ${seconds} s)`);
    if (failed) console.log(outcome.output);
    outcomes.push(outcome);
  }
}

const queue = chosen.values();
await Promise.all(Array.from({ length: availableParallelism() }, () => work(queue)));

const skips = outcomes.flatMap((outcome) => outcome.skips);
const failures = [
  ...(specs.length === 0 ? ["no spec was found"] : []),
  ...filters
    .filter((part) => !specs.some((path) => path.includes(part)))
    .map((part) => `no spec matches ${part}`),
  ...outcomes.flatMap((outcome) => outcome.failures),
  ...(values["no-skips"] ? skips.map((skip) => `${skip}: skipped`) : []),
];

for (const [heading, lines] of [
  ["skipped", skips],
  ["failed", failures],
] as const) {
  if (lines.length > 0) console.log(`\n${lines.length} ${heading}:\n  ${lines.join("\n  ")}`);
}
const passed = outcomes.reduce((sum, outcome) => sum + outcome.passed, 0);
console.log(`\n${passed} passed, ${failures.length} failed`);
process.exitCode = failures.length > 0 ? 1 : 0;
