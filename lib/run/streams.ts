// A run's streams, by Loop End id. In a lane they have no readers, and pass on what the run's readers want.
import { lookUp } from "../workflow/graph.ts";
import { LoopStreams, type Passing } from "./loops/loop-streams.ts";

/** An iteration of a loop that runs in a lane. */
export interface Relayed extends Passing {
  readonly loopEnd: string;
}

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

  /** `isInOrder` once Loop End has taken the iteration. Before that, a lane of its own may have finished it. */
  relay(loopEnds: readonly string[], pass: (relayed: Relayed, isInOrder: boolean) => void): void {
    for (const loopEnd of loopEnds)
      this.of(loopEnd).relay = (passing, isInOrder) => pass({ ...passing, loopEnd }, isInOrder);
  }

  end(ending: { readonly error?: unknown }): void {
    this.#ending = ending;
    for (const streams of this.#loops.values()) streams.end(ending);
  }
}
