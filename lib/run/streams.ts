// A run's streams, by Loop End id. Readers come before the workflow has been read, and are checked then.
import { concurrencyOf } from "../workflow/concurrency.ts";
import { type Graph, lookUp } from "../workflow/graph.ts";
import { skips } from "../workflow/skipping.ts";
import { LoopStreams } from "./loops/loop-streams.ts";

export class Streams {
  readonly #loops = new Map<string, LoopStreams>();
  #ending: { readonly error?: unknown } | undefined;

  /** Told when a reader leaves before the end. */
  onLeave: (() => void) | undefined;

  of(loopEnd: string): LoopStreams {
    if (!this.#loops.has(loopEnd)) this.#loops.set(loopEnd, new LoopStreams(() => this.onLeave?.()));
    const streams = lookUp(this.#loops, loopEnd);
    if (this.#ending) streams.end(this.#ending);
    return streams;
  }

  get isOwed(): boolean {
    return [...this.#loops.values()].some((streams) => streams.isOwed);
  }

  /** A promise while a reader that has begun has yet to take some rows. */
  unread(): Promise<void> | undefined {
    return [...this.#loops.values()].map((streams) => streams.unread()).find(Boolean);
  }

  /** Fails the streams whose rows would depend on how the run goes. */
  check(graph: Graph): void {
    for (const [start, end] of graph.ends) {
      const around = lookUp(graph.nests, start).slice(0, -1);
      const outer = around.find((loop) => concurrencyOf(graph, loop) > 1 || skips(graph, loop));
      if (outer === undefined) continue;
      const why = skips(graph, outer) ? "may take its rows back by a skip" : "runs it several times at once";
      const [inside, instead] = [end, lookUp(graph.ends, outer)].map((id) => JSON.stringify(id));
      this.of(end).end({
        error: new Error(`${inside} cannot be streamed, since the loop around it ${why}; stream ${instead}`),
      });
    }
  }

  end(ending: { readonly error?: unknown }): void {
    this.#ending = ending;
    for (const streams of this.#loops.values()) streams.end(ending);
  }
}
