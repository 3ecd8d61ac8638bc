// A stretch of history that can be read on its own: the moment it starts from, and its records.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { MessageKind, MessageRecord, Path, TraceRecord } from "../trace/records.ts";
import type { Filter, Place, Range } from "../protocol.ts";
import { applyRecord, copyMoment, type Moment } from "../summary/moment.ts";

export type Nests = ReadonlyMap<string, readonly string[]>;

interface Contents {
  readonly start: Moment;
  readonly records: TraceRecord[];
  /** For each of its messages that has arrived, the last message that had been sent by then. */
  readonly arrivals: Record<number, number>;
}

/** A message, and every actor's state once it has had its effect. */
export interface Scene {
  readonly message: MessageRecord;
  readonly arrivedAfter: number | undefined;
  states: Moment["states"];
}

export class Chapter implements Range {
  /** Its messages' numbers. While it has none, `last` is below `first`. */
  readonly first: number;
  last: number;
  /** The iterations of its first and its last message inside a loop. */
  firstPlace: Place | undefined;
  lastPlace: Place | undefined;
  readonly #nests: Nests;
  readonly #kinds = new Set<MessageKind>();
  /** The iterations of each loop that it has records of, so that a search can pass over it unread. */
  readonly #iterations = new Map<string, { first: number; last: number }>();
  #contents: Contents | Uint8Array;
  /** The arrivals since it was sealed. */
  readonly #late = new Map<number, number>();

  constructor(first: number, start: Moment, nests: Nests) {
    this.first = first;
    this.last = first - 1;
    this.#nests = nests;
    this.#contents = { start: copyMoment(start), records: [], arrivals: {} };
  }

  /** In records while it is open, and in bytes once it is sealed. */
  get size(): number {
    return this.#contents instanceof Uint8Array ? this.#contents.length : this.#contents.records.length;
  }

  add(record: TraceRecord): void {
    this.contents().records.push(record);
    if (record.type !== "message") return;
    this.last = record.number;
    this.#kinds.add(record.kind);
    if (record.loop !== undefined && record.path?.every((iteration) => iteration !== null)) {
      this.lastPlace = { loop: record.loop, path: record.path };
      this.firstPlace ??= this.lastPlace;
    }
    this.touch(this.#nestOf(record), record.path);
  }

  /** It has records of these iterations. */
  touch(nest: readonly string[], path: Path | undefined): void {
    for (const [depth, loop] of nest.entries()) {
      let range = this.#iterations.get(loop);
      if (!range) this.#iterations.set(loop, (range = { first: Infinity, last: -1 }));
      const iteration = path?.[depth];
      if (typeof iteration !== "number") continue;
      range.first = Math.min(range.first, iteration);
      range.last = Math.max(range.last, iteration);
    }
  }

  arrived(number: number, after: number): void {
    if (this.#contents instanceof Uint8Array) this.#late.set(number, after);
    else this.#contents.arrivals[number] = after;
  }

  seal(): void {
    // A copy, since zlib's answer is a view of a larger buffer.
    this.#contents = new Uint8Array(deflateRawSync(JSON.stringify(this.#contents), { level: 3 }));
  }

  mayMatch({ kinds, loop, path }: Filter): boolean {
    return kinds.some((kind) => this.#kinds.has(kind)) && (loop === undefined || this.holds({ loop, path }));
  }

  holds({ loop, path }: Place): boolean {
    return (this.#nests.get(loop) ?? [loop]).every((each, depth) => {
      const [range, wanted = null] = [this.#iterations.get(each), path[depth]];
      return range && (wanted === null || (range.first <= wanted && wanted <= range.last));
    });
  }

  scenes(filter: Filter): Scene[] {
    const { start, records, arrivals } = this.contents();
    const scenes: Scene[] = [];
    let states = { ...start.states };
    let current: Scene | undefined;
    // A scene keeps the states it ended with, so the next change is made to a copy.
    let isKept = false;
    for (const record of records) {
      if (record.type === "message") {
        isKept ||= current !== undefined;
        const arrivedAfter = arrivals[record.number] ?? this.#late.get(record.number);
        current = this.#matches(record, filter) ? { message: record, arrivedAfter, states } : undefined;
        if (current) scenes.push(current);
      } else if (record.type === "state") {
        if (isKept) [states, isKept] = [{ ...states }, false];
        states[record.actor] = record.state;
        if (current) current.states = states;
      }
    }
    return scenes;
  }

  /** Everything as it was until the next message was sent. */
  momentAt(number: number): Moment {
    const { start, records } = this.contents();
    const moment = copyMoment(start);
    for (const record of records) {
      if (record.type === "message" && record.number > number) break;
      applyRecord(moment, record);
    }
    return moment;
  }

  #matches(message: MessageRecord, { kinds, loop, path }: Filter): boolean {
    if (!kinds.includes(message.kind)) return false;
    if (loop === undefined) return true;
    return (
      this.#nestOf(message).includes(loop) &&
      path.every((wanted, depth) => wanted === null || wanted === message.path?.[depth])
    );
  }

  #nestOf({ loop }: MessageRecord): readonly string[] {
    return (loop === undefined ? undefined : this.#nests.get(loop)) ?? [];
  }

  contents(): Contents {
    if (!(this.#contents instanceof Uint8Array)) return this.#contents;
    return JSON.parse(inflateRawSync(this.#contents).toString()) as Contents;
  }
}
