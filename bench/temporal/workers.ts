// CPU-heavy iterations on one worker process and on two, through a development server on this machine.
import { run } from "../../dist/lib/temporal/index.js";
import { findProgram } from "../../spec/support/programs.ts";
import { startTemporal, unthrottled } from "../../spec/support/temporal.ts";
import { temporaryFolder } from "../../spec/support/temporary-folder.ts";
import type { Workflow } from "../dalsegno.ts";
import { type Contender, race } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";

const ITERATIONS = 96;
const MODULUS = 2147483647;

/** What so many steps of a Lehmer generator make of 1, by squaring: any other seed is a multiple. */
function factorOf(steps: number): bigint {
  if (steps === 0) return 1n;
  return (factorOf(Math.floor(steps / 2)) ** 2n * (steps % 2 === 1 ? 16807n : 1n)) % BigInt(MODULUS);
}

export const measure: Benchmark = async ({ quick }) => {
  const program = findProgram("temporal");
  if (!program) throw new Error("This benchmark needs temporal on PATH");
  const steps = quick ? 10_000 : 16_000_000;
  const code = `let x = i + 1; for (let s = 0; s < ${steps}; s++) x = (x * 16807) % ${MODULUS}; output = { x }`;
  const workflow: Workflow = {
    language: "javascript",
    operators: {
      numbers: { type: "range", count: ITERATIONS },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 4 },
      work: { type: "script", input: "start", code },
      end: { type: "loopEnd", input: "work" },
    },
  };
  const expected = Array.from({ length: ITERATIONS }, (_, i) => ({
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
        store: temporaryFolder(),
      });
      return () => outputs["end"]!.toArray().map((row: object) => ({ ...row }));
    },
  });
  try {
    await Promise.all(["one", "two", "two"].map((queue) => temporal.startWorker(["--task-queue", queue])));
    const figures = await race(
      { subject: onQueue("two workers", "two"), baseline: onQueue("one worker", "one") },
      { rounds: quick ? 1 : 3, unit: "ms" },
    );
    const setting = Object.entries(unthrottled).map((each) => each.join("="));
    const work = `${ITERATIONS} CPU-heavy iterations on Temporal (${setting.join(", ")})`;
    return [{ work, ...figures, target: { faster: 1.6 } }];
  } finally {
    await temporal.stop();
  }
};
