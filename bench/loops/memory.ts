// A long loop that keeps only its last rows holds as much near its end as near its start.
import { strictEqual } from "node:assert";
import { start, type Variables, type Workflow } from "../dalsegno.ts";
import { countActors } from "../harness/count-actors.ts";
import { formatNumber } from "../harness/format-number.ts";
import { memoryInUse } from "../harness/memory-in-use.ts";
import type { Benchmark, Row } from "../harness/row.ts";

/** Readings are taken at even steps. The first few, after one for the warm-up, are held against the last few. */
const [READINGS, FEW] = [20, 3];

function flat(work: string, unit: string, readings: readonly number[], within = 1.1): Row {
  strictEqual(readings.filter((reading) => reading > 0).length, READINGS, `${work}: readings are missing`);
  return {
    work,
    subject: { name: "at the end", unit, samples: readings.slice(-FEW) },
    baseline: { name: "early on", unit, samples: readings.slice(1, 1 + FEW) },
    target: { within },
  };
}

/** Runs `count` iterations of a body, and takes the readings of the host's side. */
async function watch(
  count: number,
  { initialization, double, update }: Record<"initialization" | "double" | "update", unknown>,
): Promise<{ heap: number[]; actors: number[]; variables: Variables }> {
  const workflow: Workflow = {
    operators: {
      one: { type: "values", rows: [{ n: 1 }] },
      start: { type: "loopStart", input: "one", each: { times: count }, initialization },
      double: { type: "map", input: "start", columns: { double } },
      end: { type: "loopEnd", input: "double", update, collect: "last" },
    },
  };
  const [heap, actors]: [number[], number[]] = [[], []];
  const actorsMade = countActors();
  const execution = start(workflow);
  execution.events$.subscribe((event) => {
    if (event.type !== "iterationEnded" || (event.iteration + 1) % (count / READINGS) !== 0) return;
    heap.push(memoryInUse());
    actors.push(actorsMade());
  });
  const { outputs, loops } = await execution.result;
  strictEqual(JSON.stringify(outputs["end"]), JSON.stringify([{ n: 1, double: (count - 1) * 2 }]));
  return { heap, actors, variables: loops["start"]!.variables };
}

async function inJavaScript(count: number): Promise<Row[]> {
  const { heap, actors, variables } = await watch(count, {
    initialization: () => ({ done: 0 }),
    double: ({ i }: { i: number }) => i * 2,
    update: ({ done }: { done: number }) => ({ done: done + 1 }),
  });
  strictEqual(variables["done"], count);
  const work = `${formatNumber(count)} iterations`;
  return [flat(`${work}, heap`, "MB", heap), flat(`${work}, actors ever made`, "actors", actors, 1)];
}

async function inPython(count: number): Promise<Row[]> {
  const { heap, actors, variables } = await watch(count, {
    initialization: "import gc, js, pyodide_js\nwasm, objects, thread = [], [], []",
    double: "i * 2",
    update: `
if (i + 1) % ${count / READINGS} == 0:
    gc.collect()
    js.gc()
    wasm.append(pyodide_js._module.HEAPU8.length / 1e6)
    objects.append(len(gc.get_objects()))
    thread.append(js.process.memoryUsage().heapUsed / 1e6)`,
  });
  const { wasm = [], objects = [], thread = [] } = variables as Record<string, number[]>;
  const work = `${formatNumber(count)} iterations in Python`;
  return [
    flat(`${work}, heap`, "MB", heap),
    flat(`${work}, actors ever made`, "actors", actors, 1),
    flat(`${work}, Pyodide's memory`, "MB", wasm),
    flat(`${work}, Python's objects`, "objects", objects),
    flat(`${work}, the heap of Pyodide's thread`, "MB", thread),
  ];
}

export const measure: Benchmark = async ({ quick }) => [
  ...(await inJavaScript(quick ? 2000 : 1_000_000)),
  ...(await inPython(quick ? 1000 : 100_000)),
];
