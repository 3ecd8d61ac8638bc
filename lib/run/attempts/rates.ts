import type { Awaitable } from "../../../actors/awaitable.ts";
import type { Clock } from "../../../actors/clock.ts";
import { type Graph, lookUp } from "../../workflow/graph.ts";

/** Rations the attempts of the operators that have a `rate`, over all the lanes of a run. */
export interface Rates {
  /** Gives 0 and counts a start, or else the milliseconds to wait before asking again. */
  take(operator: string): Awaitable<number>;
}

/** No start is booked ahead: one that then began late would crowd the next window. */
export function ratesOf({ nodes }: Graph, clock: Clock): Rates {
  const starts = new Map<string, { readonly times: number[]; taken: number }>();
  return {
    take(operator) {
      const { count, per } = lookUp(nodes, operator).policy!.rate!;
      if (!starts.has(operator)) starts.set(operator, { times: [], taken: 0 });
      const ring = lookUp(starts, operator);
      const [slot, now] = [ring.taken % count, clock.now()];
      const left = (ring.times[slot] ?? -Infinity) + per - now;
      if (left > 0) return left;
      ring.times[slot] = now;
      ring.taken += 1;
      return 0;
    },
  };
}
