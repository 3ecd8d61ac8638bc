import type { Awaitable } from "../../../actors/awaitable.ts";
import type { Clock } from "../../../actors/clock.ts";
import { type Graph, lookUp } from "../../workflow/graph.ts";

/** Rations the attempts of the operators that have a `rate`, over all the lanes of a run. */
export interface Rates {
  /**
   * Gives 0 and counts a start, or else the milliseconds to wait before asking again. Turns at an interpreter are
   * counted apart.
   */
  take(operator: string, isTurn?: boolean): Awaitable<number>;
}

/** Attempts that passed the gate one by one, and then queued behind a slow call, would otherwise start together. */
export async function waitForTurn(
  operator: string,
  rates: Rates,
  clock: Clock,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const left = await rates.take(operator, true);
    if (left === 0 || signal.aborted) return;
    await new Promise<void>((resolve) => {
      const end = (): void => (callOff(), signal.removeEventListener("abort", end), resolve());
      const callOff = clock.after(left, end);
      signal.addEventListener("abort", end);
    });
  }
}

/** No start is booked ahead: one that then began late would crowd the next window. */
export function ratesOf({ nodes }: Graph, clock: Clock): Rates {
  const starts = new Map<string, { readonly times: number[]; taken: number }>();
  return {
    take(operator, isTurn = false) {
      const { count, per } = lookUp(nodes, operator).policy!.rate!;
      const key = `${isTurn} ${operator}`;
      if (!starts.has(key)) starts.set(key, { times: [], taken: 0 });
      const ring = lookUp(starts, key);
      const [slot, now] = [ring.taken % count, clock.now()];
      const left = (ring.times[slot] ?? -Infinity) + per - now;
      if (left > 0) return left;
      ring.times[slot] = now;
      ring.taken += 1;
      return 0;
    },
  };
}
