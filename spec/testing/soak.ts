// Checks many scenarios, on every core, and a store under one crash for each hundred of them.
// Usage: npm run soak -- [COUNT] [FIRST SEED]
import { fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";

const MAX_FAILURES = 5;
const SCHEDULES_PER_CRASH = 100;

const [count = 100_000, first = 1, ...rest] = process.argv.slice(2).map(Number);
if (rest.length > 0 || !Number.isSafeInteger(count) || !Number.isSafeInteger(first) || count < 1) {
  console.error("usage: npm run soak -- [COUNT] [FIRST SEED]");
  process.exit(2);
}

// tsx names every closure as it is made, which a bundle is spared.
const bundle = join(import.meta.dirname, `../../node_modules/.cache/dalsegno/soak-${process.pid}.mjs`);
const entryPoints = [join(import.meta.dirname, "soak-process.ts")];
await build({
  entryPoints,
  outfile: bundle,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
});
process.on("exit", () => rmSync(bundle));

let [taken, checked, failures] = [0, 0, 0];
const started = performance.now();

function report(): void {
  const seconds = (performance.now() - started) / 1000;
  const rate = (checked / seconds).toFixed(0);
  console.log(`${checked} schedules in ${seconds.toFixed(0)} s (${rate} a second), ${failures} failed`);
}

async function work(): Promise<void> {
  const child = fork(bundle, { execArgv: ["--max-semi-space-size=64"] });
  let seed = first;
  const died = () => {
    console.error(`seed ${seed} ended its process`);
    process.exit(1);
  };
  child.on("exit", died);
  while (taken < count && failures < MAX_FAILURES) {
    child.send((seed = first + taken++));
    const [failure] = await once(child, "message");
    if (failure) {
      failures += 1;
      console.error(`${failure}\nTo replay: npm run soak -- 1 ${seed}\n`);
    }
    if (++checked % 5000 === 0 && checked < count) report();
  }
  child.off("exit", died).disconnect();
}

await Promise.all(Array.from({ length: Math.min(count, availableParallelism()) }, work));
report();
if (count >= SCHEDULES_PER_CRASH && failures === 0) {
  const { crashAndResume } = await import("../iceberg/crash-soak.ts");
  const done = await crashAndResume({ crashes: Math.floor(count / SCHEDULES_PER_CRASH), seed: first });
  console.log(`${done.crashes} crashes and resumes in ${done.workflows} workflows, none failed`);
}
process.exitCode = failures > 0 ? 1 : 0;
