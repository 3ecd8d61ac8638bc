import { type Listing, type LoopView, PAGE_LENGTH } from "../protocol.ts";
import { byPath } from "../summary/iteration-table.ts";
import { loopKey } from "../summary/moment.ts";
import { isOver } from "../trace/is-over.ts";
import type { IterationRecord } from "../trace/records.ts";
import type { History } from "./history.ts";

const MOST_NOTABLE = 5;

/** A loop as it is now, with one page of its iterations. */
export function listLoop(
  { summary, iterations }: History,
  { loop, only, by, from = 0 }: Listing,
): LoopView | undefined {
  const known = summary.loops[loopKey(loop)];
  if (!known) return undefined;
  const all = iterations.of(loop).toSorted(byPath);
  const retried = all.filter(({ retries }) => retries);
  const kept = only === "retried" ? retried : only ? all.filter(({ state }) => state === only) : all;
  const length = only || by ? PAGE_LENGTH.list : PAGE_LENGTH.grid;
  const start = Math.min(from, Math.max(0, length * Math.ceil(kept.length / length - 1)));
  const sorted = by ? greatest(kept, by, start + length) : kept;
  const notable = all.filter(({ state }) => state !== "done" && state !== "running" && state !== "abandoned");
  return {
    ...known,
    loop,
    page: sorted.slice(start, start + length),
    from: start,
    matches: kept.length,
    notable: notable.toSorted((a, b) => urgencyOf(b) - urgencyOf(a)).slice(0, MOST_NOTABLE),
    retried: retried.length,
    unlisted: Math.max(0, Object.values(known.counts).reduce((sum, count) => sum + count, 0) - all.length),
  };
}

/** At least the first `count`, in order. Sorting only the numbers of the rest is many times quicker. */
function greatest(
  records: readonly IterationRecord[],
  by: NonNullable<Listing["by"]>,
  count: number,
): IterationRecord[] {
  const values = new Float64Array(records.map((each) => each[by] ?? 0));
  const least = values.toSorted().at(-count) ?? 0;
  return records.filter((_, at) => values[at]! >= least).toSorted((a, b) => (b[by] ?? 0) - (a[by] ?? 0));
}

function urgencyOf({ state }: IterationRecord): number {
  return state === "failed" ? 2 : Number(!isOver(state));
}
