// Keeps records in the order in which things happened, although some are only known a moment later.
import type { Sink, TraceRecord } from "./records.ts";

/** A place in the order. What comes after it waits until it is closed. */
export interface Slot {
  readonly records: TraceRecord[];
  open: boolean;
}

/** With this many waiting behind it, a slot is given up as it is. */
const MOST_WAITING = 50_000;

export class RecordQueue {
  readonly #sink: Sink;
  readonly #waiting: Slot[] = [];

  constructor(sink: Sink) {
    this.#sink = sink;
  }

  push(record: TraceRecord): void {
    if (this.#waiting.length === 0) return this.#sink(record);
    this.#waiting.push({ records: [record], open: false });
    if (this.#waiting.length > MOST_WAITING) this.flush();
  }

  reserve(...records: TraceRecord[]): Slot {
    const slot = { records, open: true };
    this.#waiting.push(slot);
    return slot;
  }

  close(slot: Slot): void {
    slot.open = false;
    if (slot !== this.#waiting[0]) return;
    const firstOpen = this.#waiting.findIndex(({ open }) => open);
    this.#emit(firstOpen < 0 ? this.#waiting.length : firstOpen);
  }

  /** Waits for nothing any longer. */
  flush(): void {
    this.#emit(this.#waiting.length);
  }

  #emit(slots: number): void {
    for (const { records } of this.#waiting.splice(0, slots)) {
      for (const record of records) this.#sink(record);
    }
  }
}
