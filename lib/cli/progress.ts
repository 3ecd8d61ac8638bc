// How far a run is, worked out from its events.
import type { RunEvent } from "../index.ts";
import type { TemporalEvent } from "../temporal/index.ts";
import { countCall, noCalls } from "./count-call.ts";
import { formatCalls } from "./format/format-calls.ts";
import { counted, grouped } from "./format/counted.ts";
import { printable } from "./format/printable.ts";

/** One entry into a loop. A resumed one has been watched only since `first`. */
interface Entry {
  readonly first: number;
  readonly since: number;
  done: number;
  /** How many of them lanes have finished, which Loop End may not have taken yet. */
  ran: number;
  skipped: number;
  total: number | undefined;
}

export class Progress {
  /** Outermost first. */
  #entries = new Map<string, Entry>();
  /** The loops within these run many entries at once, which one line cannot show. */
  readonly #concurrent = new Set<string>();
  readonly #calls = noCalls();
  #retries = 0;

  /** Times are in milliseconds since the run began. */
  note(event: RunEvent | TemporalEvent, now: number): void {
    if (event.type === "retrying") this.#retries++;
    if (event.type === "callEnded") countCall(this.#calls, event);
    if (event.type === "progress") {
      const entries = event.iterations.map(({ loop, iteration }) => {
        const known = this.#entries.get(loop);
        return [
          loop,
          { ...(known && known.done <= iteration ? known : entryAt(iteration, now)), done: iteration },
        ] as const;
      });
      this.#entries = new Map(entries);
    }
    if (!("loop" in event && "iteration" in event)) return;
    if (event.outer?.some(({ loop }) => this.#concurrent.has(loop))) return;
    const { loop, iteration } = event;
    const entry = this.#entries.get(loop) ?? entryAt(iteration, now);
    this.#entries.set(loop, entry);
    if (event.type === "iterationStarted") entry.total = event.total;
    else if (event.type === "iterationSkipped") entry.skipped++;
    else if (event.type === "iterationRan") {
      this.#concurrent.add(loop);
      if (event.phase === "finished") entry.done = Math.max(entry.done, entry.first + ++entry.ran);
    } else {
      entry.done = Math.max(entry.done, iteration + 1);
      // A skip abandons the loops within.
      const loops = [...this.#entries.keys()];
      for (const over of loops.slice(loops.indexOf(loop) + Number(event.again))) this.#entries.delete(over);
    }
  }

  describe(now: number): string {
    const loops = [...this.#entries].map(
      ([loop, entry]) => `${printable(loop)}: ${describeEntry(entry, now)}`,
    );
    const retries = this.#retries > 0 ? `  ${grouped(this.#retries)} retried` : "";
    const { made, reused, failed } = this.#calls;
    const calls = made + reused + failed > 0 ? `  calls: ${formatCalls(this.#calls)}` : "";
    return `${(now / 1000).toFixed(1)} s  ${loops.join(" > ") || "running"}${calls}${retries}`;
  }
}

function entryAt(iteration: number, now: number): Entry {
  return { first: iteration, since: now, done: iteration, ran: 0, skipped: 0, total: undefined };
}

function describeEntry({ first, since, done, skipped, total }: Entry, now: number): string {
  const perSecond = now > since ? (1000 * (done - first)) / (now - since) : 0;
  return [
    total === undefined ? counted(done, "iteration") : `${grouped(done)} of ${grouped(total)}`,
    perSecond > 0 &&
      `${perSecond < 100 ? perSecond.toPrecision(perSecond < 10 ? 2 : 3) : grouped(Math.round(perSecond))}/s`,
    skipped > 0 && `${grouped(skipped)} failed`,
    perSecond > 0 && total !== undefined && `${roughly((total - done) / perSecond)} left`,
  ]
    .filter(Boolean)
    .join(", ");
}

function roughly(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
