// A job of a million calls holds memory flat, and a call in its journal costs what one in a small journal does.
import { strictEqual } from "node:assert";
import { join } from "node:path";
import { type Journal, openJournal } from "../../dist/lib/journal/index.js";
import { range, step } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import { memoryInUse } from "../harness/memory-in-use.ts";
import { type Contender, race } from "../harness/race.ts";
import type { Benchmark, Row } from "../harness/row.ts";
import { withFolders } from "../store/on-disk.ts";

const SMALL = 1000;
const READINGS = 20;

let onCall: ((n: number) => void) | undefined;
const double = step("double", (n: number) => (onCall?.(n), n * 2));

/** Gives how many calls were made and reused. */
async function calls(journal: Journal, first: number, count: number, stride = 1): Promise<number[]> {
  const { steps } = await range(count)
    .each(async ({ n }, { call }) => ({ double: await call(double, first + n * stride) }), {
      concurrency: 16,
      collect: "none",
    })
    .run({ journal, job: "job" });
  return [steps["double"]!.made, steps["double"]!.reused];
}

function timed(name: string, work: () => Promise<number[]>, expected: number[]): Contender {
  return {
    name,
    expected,
    per: expected[0]! + expected[1]!,
    run: () => work().then((counts) => () => counts),
  };
}

function flat(work: string, readings: readonly number[]): Row {
  strictEqual(readings.length, READINGS);
  return {
    work,
    subject: { name: "at the end", unit: "MB", samples: readings.slice(-3) },
    // By then SQLite's cache is full.
    baseline: { name: "early on", unit: "MB", samples: readings.slice(4, 7) },
    target: { within: 1.1 },
  };
}

export const measure: Benchmark = ({ quick }) =>
  withFolders(async (newFolder) => {
    const [entries, rounds, fresh] = quick ? [10_000, 1, 1000] : [1_000_000, 7, 10_000];
    const newJournal = (): Journal => openJournal(join(newFolder(), "jobs.db"));
    const large = newJournal();
    const [heap, resident]: [number[], number[]] = [[], []];
    onCall = (n) => {
      if ((n + 1) % (entries / READINGS) !== 0) return;
      heap.push(memoryInUse());
      resident.push(process.memoryUsage.rss() / 1e6);
    };
    await calls(large, 0, entries);
    onCall = undefined;

    // One for each round, so that none has grown. Each round is long enough to pay for its checkpoints.
    const small = Array.from({ length: rounds + 2 }, newJournal);
    for (const journal of small) await calls(journal, 0, SMALL);
    const unused = small.slice(1);
    const [many, few] = [`among ${formatNumber(entries)} entries`, `among ${formatNumber(SMALL)}`];
    let [offset, next] = [0, entries];
    const figures = await race(
      {
        reusedLarge: timed(many, () => calls(large, offset++, SMALL, entries / SMALL), [0, SMALL]),
        reusedSmall: timed(few, () => calls(small[0]!, 0, SMALL), [0, SMALL]),
        newLarge: timed(many, () => calls(large, (next += fresh), fresh), [fresh, 0]),
        newSmall: timed(few, () => calls(unused.pop()!, SMALL, fresh), [fresh, 0]),
      },
      { rounds, unit: "µs" },
    );
    await Promise.all([large, ...small].map((journal) => journal.close()));
    const target = { within: 1.5 };
    return [
      flat(`A job of ${formatNumber(entries)} calls, heap`, heap),
      flat(`A job of ${formatNumber(entries)} calls, resident memory`, resident),
      { work: "A new call", subject: figures.newLarge, baseline: figures.newSmall, target },
      { work: "A reused call", subject: figures.reusedLarge, baseline: figures.reusedSmall, target },
    ];
  });
