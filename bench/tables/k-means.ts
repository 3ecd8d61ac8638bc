// The centres go round the loop as a table; the points are a side input.
import { makeTable, type Table } from "apache-arrow";
import type { Workflow } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import { raceApart } from "../harness/race-apart.ts";
import type { Contender } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";
import { sourceOf } from "./source-of.ts";

const [CLUSTERS, ITERATIONS] = [8, 30];

interface Point {
  readonly x: number;
  readonly y: number;
}

/** The kernel: moves each centre to the mean of the points that are nearest to it. */
function recentre(xs: Float64Array, ys: Float64Array, centres: readonly Point[]): Point[] {
  const [cx, cy] = [Float64Array.from(centres, ({ x }) => x), Float64Array.from(centres, ({ y }) => y)];
  const sums = centres.map(() => ({ x: 0, y: 0, count: 0 }));
  for (let point = 0; point < xs.length; point++) {
    let nearest = 0;
    let least = Infinity;
    for (let centre = 0; centre < cx.length; centre++) {
      const distance = (xs[point]! - cx[centre]!) ** 2 + (ys[point]! - cy[centre]!) ** 2;
      if (distance >= least) continue;
      nearest = centre;
      least = distance;
    }
    const sum = sums[nearest]!;
    sum.x += xs[point]!;
    sum.y += ys[point]!;
    sum.count++;
  }
  return sums.map(({ x, y, count }) => ({ x: x / count, y: y / count }));
}

function byFeedback(points: Table, seeds: readonly Point[]): Workflow {
  const column = (table: Table, name: string) => table.getChild(name)!.toArray() as Float64Array;
  return {
    operators: {
      points: { type: sourceOf(points) },
      seeds: { type: "values", rows: seeds },
      start: {
        type: "loopStart",
        input: "seeds",
        initialization: ({ table }: { table: Table }) => ({ i: 0, centres: table }),
        output: ({ centres }: { centres: Table }) => centres,
      },
      move: {
        type: "script",
        input: "start",
        tables: { all: "points" },
        code: ({ table, all }: { table: Table; all: Table }) =>
          recentre(column(all, "x"), column(all, "y"), table.toArray() as Point[]),
      },
      end: {
        type: "loopEnd",
        input: "move",
        resultAs: "moved",
        update: ({ i, moved }: { i: number; moved: Table }) => ({ i: i + 1, centres: moved }),
        condition: ({ i }: { i: number }) => i < ITERATIONS,
        collect: "last",
      },
    },
  };
}

function problemOf(length: number) {
  let seed = 1;
  const random = (): number => (seed = (seed * 16807) % 2147483647) / 2147483647;
  const [x, y] = [Float64Array.from({ length }, random), Float64Array.from({ length }, random)];
  const seeds = Array.from({ length: CLUSTERS }, (_, point) => ({ x: x[point]!, y: y[point]! }));
  const bare = (): (() => Point[]) => {
    let centres = seeds;
    for (let i = 0; i < ITERATIONS; i++) centres = recentre(x, y, centres);
    return () => centres;
  };
  return { points: makeTable({ x, y }), seeds, bare, expected: bare()() };
}

export const contenders = {
  subject(length: number): Contender {
    const { points, seeds, expected } = problemOf(length);
    return { name: "dalsegno", run: timedWorkflow(byFeedback(points, seeds)), expected, per: ITERATIONS };
  },
  baseline(length: number): Contender {
    const { bare, expected } = problemOf(length);
    return { name: "a bare for loop", run: bare, expected, per: ITERATIONS };
  },
};

export const measure: Benchmark = async ({ quick }) => {
  const length = quick ? 2000 : 100_000;
  const figures = await raceApart(import.meta.url, contenders, length, {
    rounds: quick ? 1 : 9,
    warmUpMs: quick ? 0 : 500,
    unit: "ms",
  });
  const work = `k-means by feedback on ${formatNumber(length)} points, per iteration`;
  return [{ work, ...figures, target: { within: 1.5 }, charted: true }];
};
