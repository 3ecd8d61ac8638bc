// A CPU-heavy function on one worker process and on two, through a development server on this machine.
import { fileURLToPath } from "node:url";
import { run } from "../../dist/lib/temporal/index.js";
import { findProgram } from "../../spec/support/programs.ts";
import { startTemporal, unthrottled } from "../../spec/support/temporal.ts";
import { temporaryFolder } from "../../spec/support/temporary-folder.ts";
import { type Contender, race } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import flow, { ITERATIONS } from "./heavy-flow.ts";

const MODULUS = 2147483647;

/** What so many steps of a Lehmer generator make of 1, by squaring: any other seed is a multiple. */
function factorOf(steps: number): bigint {
  if (steps === 0) return 1n;
  return (factorOf(Math.floor(steps / 2)) ** 2n * (steps % 2 === 1 ? 16807n : 1n)) % BigInt(MODULUS);
}

export const measure: Benchmark = async ({ quick }) => {
  const program = findProgram("temporal");
  if (!program) throw new Error("This benchmark needs temporal on PATH");
  const steps = quick ? 10_000 : 32_000_000;
  const [workflow, module] = [flow.build(), new URL("heavy-flow.ts", import.meta.url)];
  const expected = Array.from({ length: ITERATIONS }, (_, i) => ({
    n: i,
    x: Number((BigInt(i + 1) * factorOf(steps)) % BigInt(MODULUS)),
  }));

  const temporal = await startTemporal(program);
  const onQueue = (name: string, taskQueue: string): Contender => ({
    name,
    expected,
    async run() {
      const { outputs } = await run(workflow, {
        address: temporal.address,
        taskQueue,
        module,
        parameters: { steps },
        store: temporaryFolder(),
      });
      return () =>
        Object.values(outputs)[0]!
          .toArray()
          .map((row: object) => ({ ...row }));
    },
  });
  try {
    await Promise.all(
      ["one", "two", "two"].map((queue) =>
        temporal.startWorker([fileURLToPath(module), "--task-queue", queue]),
      ),
    );
    const figures = await race(
      { subject: onQueue("two workers", "two"), baseline: onQueue("one worker", "one") },
      { rounds: quick ? 1 : 3, unit: "ms" },
    );
    const setting = Object.entries(unthrottled).map((each) => each.join("="));
    const work = `${ITERATIONS} CPU-heavy iterations of a function on Temporal (${setting.join(", ")})`;
    return [{ work, ...figures, target: { faster: 1.8 } }];
  } finally {
    await temporal.stop();
  }
};
