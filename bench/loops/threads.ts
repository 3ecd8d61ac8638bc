// Independent iterations that keep a core busy.
import type { Workflow } from "../dalsegno.ts";
import { race } from "../harness/race.ts";
import type { Benchmark, Row } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";
import flow, { ITERATIONS, lehmer } from "./heavy-flow.ts";

/** Each does what `lehmer` does. */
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
  const expected = Array.from({ length: ITERATIONS }, (_, i) => lehmer(i, steps));
  const figures = await race(
    {
      subject: { name: "two threads", run: timedWorkflow(workflow, { threads: 2 }), expected },
      baseline: { name: "one thread", run: timedWorkflow(workflow, { threads: 1 }), expected },
    },
    { rounds: quick ? 1 : 5, unit: "ms" },
  );
  return { work: `${ITERATIONS} CPU-heavy iterations in ${title}`, ...figures, target: { faster: 1.7 } };
}

async function compareFunctions(quick: boolean): Promise<Row> {
  const steps = kernels.javascript.steps / (quick ? 100 : 1);
  const module = new URL("heavy-flow.ts", import.meta.url);
  const expected = Array.from({ length: ITERATIONS }, (_, i) => lehmer(i, steps).x);
  const on = (threads: number) => async () => {
    const { rows } = await flow.run({ threads, module, parameters: { steps } });
    return () => rows.map(({ x }) => x);
  };
  const figures = await race(
    {
      subject: { name: "two threads", run: on(2), expected },
      baseline: { name: "one thread", run: on(1), expected },
    },
    { rounds: quick ? 1 : 9, unit: "ms" },
  );
  return { work: `${ITERATIONS} CPU-heavy iterations of a function`, ...figures, target: { faster: 1.8 } };
}

export const measure: Benchmark = async ({ quick }) => [
  await compareFunctions(quick),
  await compare("javascript", quick),
  await compare("python", quick),
];
