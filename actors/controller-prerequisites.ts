// Which regions a region has to wait for. It matters only once one has parked, and later ones may go ahead of it.
import type { RegionPlan } from "./schedule.ts";

/** The positions of the earlier regions that must have run. Those that they wait for in turn are left out. */
export function prerequisitesOf(regions: readonly RegionPlan[], position: number): number[] {
  const region = regions[position]!;
  const loop = region.loops.at(-1);
  const isFirst = loop !== undefined && !regions[position - 1]?.loops.includes(loop);
  const isLast = loop !== undefined && !regions[position + 1]?.loops.includes(loop);
  // A loop begins only once all that its body reads is there.
  const readers = isFirst ? regions.filter(({ loops }) => loops.includes(loop)) : [region];
  const read = new Set(
    readers.flatMap(({ workers }) => workers.flatMap(({ inputs }) => inputs.map(({ from }) => from))),
  );
  const skipping = new Set(regions.flatMap(({ workers }) => workers.map(({ skipsTo }) => skipsTo)));
  const outermostSkipping = region.loops.find((each) => skipping.has(each));

  function isNeeded({ workers, loops, cannotFail }: RegionPlan): boolean {
    if (workers.some(({ operator }) => read.has(operator))) return true;
    if (isLast && loops.includes(loop)) return true;
    // In a loop that skips, the order decides which operator fails, and after which side effects.
    const keepsOrder = outermostSkipping !== undefined && loops.includes(outermostSkipping);
    return keepsOrder && !(cannotFail && region.cannotFail);
  }
  return regions.slice(0, position).flatMap((earlier, at) => (isNeeded(earlier) ? at : []));
}
