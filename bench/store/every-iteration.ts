// With a commit in every iteration, ten times the iterations take ten times the time and the disk.
import { deepStrictEqual } from "node:assert";
import { start } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import type { Benchmark, Row } from "../harness/row.ts";
import { doubled, doubling } from "../loops/doubling.ts";
import { bytesIn, icebergStore, withFolders } from "./on-disk.ts";

/** For each iteration: milliseconds, and the bytes on disk just before the run's end tidies them. */
async function costOf(count: number, folder: string): Promise<{ ms: number; bytes: number }> {
  const started = performance.now();
  const execution = start(doubling(count), { store: icebergStore(folder, { commitEvery: 0 }) });
  let bytes = 0;
  execution.events$.subscribe((event) => {
    if (event.type === "iterationEnded" && !event.again) bytes = bytesIn(folder);
  });
  const { outputs } = await execution.result;
  const ms = performance.now() - started;
  deepStrictEqual(
    outputs["end"]!.toArray().map((row: object) => ({ ...row })),
    doubled(count),
  );
  return { ms: ms / count, bytes: bytes / count };
}

export const measure: Benchmark = ({ quick }) =>
  withFolders(async (newFolder) => {
    const few = quick ? 100 : 1000;
    // Before and after the long run, so that a change in the machine's load shows in both figures.
    const before = await costOf(few, newFolder());
    const long = await costOf(10 * few, newFolder());
    const after = await costOf(few, newFolder());
    const row = (work: string, unit: "ms" | "bytes"): Row => ({
      work: `A commit in every iteration, ${work} for each`,
      subject: { name: `of ${formatNumber(10 * few)}`, unit, samples: [long[unit]] },
      baseline: { name: `of ${formatNumber(few)}`, unit, samples: [before[unit], after[unit]] },
      target: { within: 1.3 },
    });
    return [row("time", "ms"), row("disk", "bytes")];
  });
