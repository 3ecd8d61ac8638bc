// Independent iterations that keep a core busy.
import type { Workflow } from "../dalsegno.ts";
import { race } from "../harness/race.ts";
import type { Benchmark, Row } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";

const ITERATIONS = 16;

/** Each steps a Lehmer generator, whose products are exact in a float, from the iteration's number. */
const kernels = {
  javascript: {
    title: "JavaScript",
    steps: 4_000_000,
    code: (steps: number) =>
      `let x = i + 1; for (let s = 0; s < ${steps}; s++) x = (x * 16807) % 2147483647; output = { x }`,
  },
  python: {
    title: "Python",
    steps: 150_000,
    code: (steps: number) =>
      `x = i + 1\nfor _ in range(${steps}):\n    x = x * 16807 % 2147483647\noutput = {"x": x}`,
  },
};

function directly(i: number, steps: number): { x: number } {
  let x = i + 1;
  for (let step = 0; step < steps; step++) x = (x * 16807) % 2147483647;
  return { x };
}

async function compare(language: keyof typeof kernels, quick: boolean): Promise<Row> {
  const { title, code, steps: fullSteps } = kernels[language];
  const steps = quick ? fullSteps / 100 : fullSteps;
  const workflow: Workflow = {
    language,
    operators: {
      numbers: { type: "range", count: ITERATIONS },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 4 },
      work: { type: "script", input: "start", code: code(steps) },
      end: { type: "loopEnd", input: "work" },
    },
  };
  const expected = Array.from({ length: ITERATIONS }, (_, i) => directly(i, steps));
  const figures = await race(
    {
      subject: { name: "two threads", run: timedWorkflow(workflow, { threads: 2 }), expected },
      baseline: { name: "one thread", run: timedWorkflow(workflow, { threads: 1 }), expected },
    },
    { rounds: quick ? 1 : 5, unit: "ms" },
  );
  return { work: `${ITERATIONS} CPU-heavy iterations in ${title}`, ...figures, target: { faster: 1.7 } };
}

export const measure: Benchmark = async ({ quick }) => [
  await compare("javascript", quick),
  await compare("python", quick),
];
