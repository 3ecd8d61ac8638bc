// Runs spec/**/*.spec.ts under the current folder, a process for each file, as many at once as keep the cores busy.
// Usage: npm test -- [--no-skips] [--timeout SECONDS] [PART OF A PATH]...
import { availableParallelism } from "node:os";
import { join, sep } from "node:path";
import { setInterval } from "node:timers/promises";
import { parseArgs } from "node:util";
import { listFiles } from "./build/list-files.ts";
import { compileSpecs } from "./test/compile-specs.ts";
import { watchIdleCores } from "./test/idle-cores.ts";
import { runSpec, type Outcome } from "./test/run-spec.ts";

/** These start first, so that the run does not end with one of them alone. */
const LONG = /\/(temporal|package|inspector\/page)\/|properties|exhaustive|kill|crashes|processes/;

const { values, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: { "no-skips": { type: "boolean" }, timeout: { type: "string", default: "900" } },
});

const specs = listFiles("spec")
  .map((name) => join("spec", name))
  .filter((path) => path.endsWith(".spec.ts"));
const chosen = specs.filter((path) => filters.length === 0 || filters.some((part) => path.includes(part)));
const outcomes: Outcome[] = [];

async function run(file: string): Promise<void> {
  const started = performance.now();
  const outcome = await runSpec(file, Number(values.timeout));
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  const failed = outcome.failures.length > 0;
  console.log(`${failed ? "FAIL" : "ok  "} ${file} (${outcome.passed} in ${seconds} s)`);
  if (failed) console.log(outcome.output);
  outcomes.push(outcome);
}

const cores = availableParallelism();
const isLong = (path: string): number => Number(LONG.test(path.replaceAll(sep, "/")));
const queue = chosen.toSorted((one, other) => isLong(other) - isLong(one));
const running = new Set<Promise<void>>();

function startNext(): void {
  const file = queue.shift();
  if (file === undefined) return;
  const done = run(file).then(() => {
    running.delete(done);
    if (running.size < cores) startNext();
  });
  running.add(done);
}

await compileSpecs(chosen);
for (let core = 0; core < cores; core++) startNext();
// Specs that wait, for a server or a timer, leave room for more.
for await (const idleCores of setInterval(250, watchIdleCores())) {
  if (queue.length === 0) break;
  if (idleCores() > 0.4 && running.size < 3 * cores) startNext();
}
await Promise.all(running);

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
