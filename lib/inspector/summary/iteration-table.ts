// The latest record of each iteration. It outlasts the messages, and when it is full the dullest records go.
import { isOver } from "../trace/is-over.ts";
import type { IterationRecord, Path } from "../trace/records.ts";

const MOST_RECORDS = 250_000;

export class IterationTable {
  readonly #loops = new Map<string, Map<string, IterationRecord>>();
  readonly #unfinished = new Set<IterationRecord>();
  #size = 0;

  get(loop: string, path: Path): IterationRecord | undefined {
    return this.#loops.get(loop)?.get(path.join());
  }

  /** In the order in which they began. */
  of(loop: string): IterationRecord[] {
    return [...(this.#loops.get(loop)?.values() ?? [])];
  }

  unfinished(): IterationRecord[] {
    return [...this.#unfinished];
  }

  put(record: IterationRecord): void {
    let records = this.#loops.get(record.loop);
    if (!records) this.#loops.set(record.loop, (records = new Map()));
    const before = records.get(record.path.join());
    records.set(record.path.join(), record);
    if (before) this.#unfinished.delete(before);
    else this.#size += 1;
    if (!isOver(record.state)) this.#unfinished.add(record);
    if (this.#size <= MOST_RECORDS) return;
    for (const each of this.#byWorth().slice(0.8 * MOST_RECORDS)) this.#forget(each);
  }

  /** What became of them will not be told. */
  forgetUnfinished(): void {
    for (const each of this.#unfinished) this.#forget(each);
  }

  /** As many as fit into so many bytes. */
  toJson(room: number): string {
    const texts: string[] = [];
    for (const record of this.#byWorth()) {
      const text = JSON.stringify({ ...record, was: undefined, total: undefined });
      room -= Buffer.byteLength(text) + 1;
      if (room < 0) break;
      texts.push(text);
    }
    return `[${texts.join()}]`;
  }

  #forget(record: IterationRecord): void {
    this.#loops.get(record.loop)?.delete(record.path.join());
    this.#unfinished.delete(record);
    this.#size -= 1;
  }

  /** Those under way, then those that were not done, then the retried; among equals, the slowest. */
  #byWorth(): IterationRecord[] {
    const all = [...this.#loops.keys()].flatMap((loop) => this.of(loop));
    return all.toSorted((a, b) => worthOf(b) - worthOf(a) || (b.ms ?? 0) - (a.ms ?? 0));
  }
}

function worthOf({ state, retries }: IterationRecord): number {
  if (state !== "done") return isOver(state) ? 2 : 3;
  return retries ? 1 : 0;
}

export function byPath(
  { path: a = [] }: { path?: Path | undefined },
  { path: b = [] }: { path?: Path | undefined },
): number {
  for (let depth = 0; depth < Math.min(a.length, b.length); depth++) {
    if (a[depth] !== b[depth]) return (a[depth] ?? -1) - (b[depth] ?? -1);
  }
  return 0;
}
