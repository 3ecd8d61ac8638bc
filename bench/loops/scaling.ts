// Ten times the work may take twelve times the time and memory, and no more.
import { strictEqual } from "node:assert";
import { run, type Workflow } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import { memoryInUse } from "../harness/memory-in-use.ts";
import { type Contender, race } from "../harness/race.ts";
import type { Benchmark, Figure, Row } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";
import { type Counting, doubled, doubling, snippets } from "./doubling.ts";

type Sized = (size: number) => Pick<Contender, "run" | "expected">;
type Numbered = { row: { n: number } };

const GROUP_ROWS = 20;
/** From each iteration: enough for the output to stand clear of the noise in the heap. */
const ROWS_KEPT = 500;

const iterations: Sized = (count) => ({ run: timedWorkflow(doubling(count)), expected: doubled(count) });

/** `count` numbers, dealt into `groups` groups, each summed in an iteration of its own. */
function grouped(count: number, groups: number): ReturnType<Sized> {
  const expected = Array.from({ length: groups }, () => ({ total: 0 }));
  for (let n = 0; n < count; n++) expected[n % groups]!.total += n;
  const workflow: Workflow = {
    operators: {
      numbers: { type: "range", count },
      keyed: { type: "map", input: "numbers", columns: { group: ({ row }: Numbered) => row.n % groups } },
      start: { type: "loopStart", input: "keyed", each: { group: ["group"] } },
      total: { type: "aggregate", input: "start", columns: { total: ["sum", "n"] } },
      end: { type: "loopEnd", input: "total" },
    },
  };
  return { run: timedWorkflow(workflow), expected };
}

const growing = {
  javascript: {
    initialization: () => ({ i: 0, seen: [] }),
    update: ({ i, seen }: Counting & { seen: number[] }) => {
      seen.push(i);
      return { i: i + 1 };
    },
  },
  python: { initialization: "i = 0\nseen = []", update: "seen.append(i)\ni += 1" },
};

function growingList(language: keyof typeof growing, count: number): ReturnType<Sized> {
  const { start, columns, end } = snippets[language];
  const { initialization, update } = growing[language];
  const workflow: Workflow = {
    operators: {
      numbers: { type: "range", count },
      start: { type: "loopStart", input: "numbers", ...start, initialization },
      double: { type: "map", input: "start", columns },
      end: { type: "loopEnd", input: "double", ...end, update },
    },
  };
  return {
    async run() {
      const { loops } = await run(workflow);
      return () => loops["start"]!.variables["seen"];
    },
    expected: Array.from({ length: count }, (_, i) => i),
  };
}

/** What a loop holds in its last iteration, over what was held before it. */
async function memoryOfLoop(count: number): Promise<Figure> {
  const samples: number[] = [];
  for (let round = 0; round < 3; round++) {
    const before = memoryInUse();
    const update = ({ i }: Counting): void => {
      if (i === count - 1) samples.push(memoryInUse() - before);
    };
    const { outputs } = await run({
      operators: {
        numbers: { type: "range", count: ROWS_KEPT },
        start: { type: "loopStart", input: "numbers", each: { times: count } },
        double: { type: "map", input: "start", columns: snippets.javascript.columns },
        end: { type: "loopEnd", input: "double", update },
      },
    });
    strictEqual(outputs["end"]!.numRows, count * ROWS_KEPT);
  }
  return { name: formatNumber(count), unit: "MB", samples };
}

export const measure: Benchmark = async ({ quick }) => {
  const rounds = quick ? 2 : 5;
  const shrink = quick ? 50 : 1;
  const target = { within: 12 };

  async function tenfold(what: string, fullSize: number, sized: Sized): Promise<Row> {
    const entry = (size: number): Contender => ({ name: formatNumber(size), ...sized(size) });
    const size = fullSize / shrink;
    const figures = await race({ subject: entry(size * 10), baseline: entry(size) }, { rounds, unit: "ms" });
    return { work: `Ten times the ${what}`, ...figures, target };
  }

  return [
    // This also holds the cost of an iteration within 1.2 times.
    await tenfold("iterations", 5000, iterations),
    await tenfold("rows, in 100 groups", 100_000, (count) => grouped(count, 100)),
    await tenfold(`groups, of ${GROUP_ROWS} rows`, 1000, (groups) => grouped(groups * GROUP_ROWS, groups)),
    await tenfold("iterations, with a growing list", 2000, (count) => growingList("javascript", count)),
    await tenfold("iterations, with a growing list in Python", 1000, (count) => growingList("python", count)),
    {
      work: "Ten times the iterations, memory held in the last one",
      subject: await memoryOfLoop(10_000 / shrink),
      baseline: await memoryOfLoop(1000 / shrink),
      target,
    },
  ];
};
