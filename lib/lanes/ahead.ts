// The iterations that lanes have finished or parked ahead of the loop, and the part of a commit that keeps them.
// A run is in one concurrent loop at a time, so all of this is about one entry into one loop.
import type { Checkpoint } from "../../actors/store.ts";
import type { Iterations } from "../files/file-ledger.ts";
import { restoreVariables, saveVariables } from "../snippets/javascript/saved-variables.ts";
import { weightOf } from "../tables/weight-of.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import type { Cut, StoredAhead } from "../run/storage/store.ts";
import type { Done, Parked } from "./lane.ts";
import { type PackedResult, packResult, unpackResult } from "./packed-result.ts";

/** About what a result takes in memory beside its rows. */
const OVERHEAD_BYTES = 2048;
/** Results that Loop End has passed stay for a commit that goes back before them, but no more than this. */
const PASSED_BYTES = 16 * 2 ** 20;

interface Kept {
  readonly result: Done | Parked;
  /** Where it last waited for an answer. If it must be made again, the answer was about that and nothing else. */
  readonly parked: Parked | undefined;
  readonly weight: number;
}

type StoredResult = {
  readonly iteration: number;
  readonly result: PackedResult;
  readonly parked: Parked | undefined;
};

export class Ahead implements StoredAhead {
  readonly #waiting = new Map<number, Kept>();
  readonly #passed = new Map<number, Kept>();
  #waitingWeight = 0;
  #passedWeight = 0;
  /** The iterations whose results are in no record yet. */
  readonly #news = new Set<number>();
  /** Those that an earlier run parked, and that may have gone on since. */
  readonly #unparked = new Set<number>();
  #stored = 0;
  #storedAreWrong = false;
  #checkpoints = new WeakSet<Checkpoint>();
  #first: Iteration | undefined;
  #ended = false;

  /** The bytes that wait for Loop End. */
  get weight(): number {
    return this.#waitingWeight;
  }

  get hasNews(): boolean {
    return this.#news.size > 0 || this.#storedAreWrong;
  }

  get results(): (Done | Parked)[] {
    return this.#ended ? [] : Array.from(this.#waiting.values(), ({ result }) => result);
  }

  get(iteration: number): Done | Parked | undefined {
    return this.#waiting.get(iteration)?.result;
  }

  /** Says that a checkpoint lies in the entry, or just before it. */
  cover(checkpoint: Checkpoint): void {
    if (this.#ended) this.#clear();
    this.#checkpoints.add(checkpoint);
  }

  begin(first: Iteration): void {
    if (this.#ended) this.#clear();
    this.#first = first;
    for (const iteration of this.#waiting.keys()) if (iteration < first.iteration) this.#forget(iteration);
  }

  end(): void {
    this.#ended = true;
  }

  /** False if it is no news: the iteration has parked again where it was. */
  add(iteration: number, result: Done | Parked): boolean {
    const before = this.get(iteration);
    if (before?.status === "parked" && result.status === "parked" && before.saved === result.saved)
      return false;
    this.#forget(iteration);
    const parked = result.status === "done" && before?.status === "parked" ? before : undefined;
    const weight = OVERHEAD_BYTES + weigh(result) + (parked ? weigh(parked) : 0);
    this.#waiting.set(iteration, { result, parked, weight });
    this.#waitingWeight += weight;
    this.#news.add(iteration);
    return true;
  }

  /** Loop End has taken this iteration. */
  pass(iteration: number, durable: boolean): void {
    const kept = this.#waiting.get(iteration);
    this.#waiting.delete(iteration);
    this.#waitingWeight -= kept?.weight ?? 0;
    if (!kept || !durable) return void this.#news.delete(iteration);
    this.#passed.set(iteration, kept);
    this.#passedWeight += kept.weight;
    // Half at a time, since a Map is slow to find its first key among many that were deleted.
    if (this.#passedWeight <= PASSED_BYTES) return;
    for (const oldest of this.#passed.keys()) if (this.#passedWeight > PASSED_BYTES / 2) this.#forget(oldest);
  }

  /** These are to be made again by the next run. */
  discard(isWrong: (result: Done) => boolean): void {
    for (const [iteration, { result, parked }] of Array.from(this.#waiting)) {
      if (result.status !== "done" || !isWrong(result)) continue;
      if (parked) this.add(iteration, parked);
      else this.#forget(iteration);
    }
    this.#storedAreWrong = this.#stored > 0;
  }

  /** For each commit that is really made, with the very checkpoint that the committer was given. */
  cut(checkpoint: Checkpoint): Cut {
    if (!this.#checkpoints.has(checkpoint)) {
      if (this.#ended) this.#clear();
      return this.#cut(checkpoint.reentry?.content as Iteration | undefined, []);
    }
    const next = (checkpoint.reentry?.content as Iteration | undefined) ?? this.#first;
    for (const iteration of this.#passed.keys())
      if (iteration < (next?.iteration ?? 0)) this.#forget(iteration);
    return this.#cut(next, [...this.#passed, ...this.#waiting]);
  }

  /** All that waits, for a lane that parks with a concurrent loop of its own. */
  records(): string[] {
    // What a skip has left behind belongs to no later entry.
    return this.#ended ? [] : [...this.#waiting].toSorted(([a], [b]) => a - b).map(recordOf);
  }

  /** A later record of an iteration replaces an earlier one. */
  restore(records: readonly string[]): void {
    for (const record of records) {
      const { iteration, result, parked } = restoreVariables(record) as StoredResult;
      if (parked) this.add(iteration, parked);
      this.add(iteration, unpackResult(result) as Done | Parked);
    }
    for (const [iteration, { result }] of this.#waiting)
      if (result.status === "parked") this.#unparked.add(iteration);
    this.#news.clear();
    this.#stored = records.length;
  }

  #cut(next: Iteration | undefined, held: readonly (readonly [number, Kept])[]): Cut {
    // Records that the loop has passed are dropped once they are the greater part.
    const keep = this.#storedAreWrong || this.#stored > 2 * held.length ? 0 : this.#stored;
    const records = held.filter(([iteration]) => keep === 0 || this.#news.has(iteration)).map(recordOf);
    this.#stored = keep + records.length;
    this.#storedAreWrong = false;
    this.#news.clear();
    const iterations = new Set(
      held.map(([iteration]) => iteration).filter((each) => !this.#unparked.has(each)),
    );
    const path = next?.path() ?? [];
    const isHeld = (iteration: number): boolean => iteration < next!.iteration || iterations.has(iteration);
    const holds = (asked: Iterations): boolean =>
      path.length > 0 &&
      path.every(({ loop, iteration }, depth) => {
        const other = asked[depth];
        if (other?.loop !== loop) return false;
        return depth === path.length - 1 ? isHeld(other.iteration) : other.iteration === iteration;
      });
    return { keep, records, holds };
  }

  #forget(iteration: number): void {
    this.#waitingWeight -= this.#waiting.get(iteration)?.weight ?? 0;
    this.#passedWeight -= this.#passed.get(iteration)?.weight ?? 0;
    for (const each of [this.#waiting, this.#passed, this.#news, this.#unparked]) each.delete(iteration);
  }

  #clear(): void {
    for (const each of [this.#waiting, this.#passed, this.#news, this.#unparked]) each.clear();
    this.#waitingWeight = this.#passedWeight = 0;
    this.#storedAreWrong = this.#stored > 0;
    this.#checkpoints = new WeakSet();
    this.#first = undefined;
    this.#ended = false;
  }
}

function recordOf([iteration, { result, parked }]: readonly [number, Kept]): string {
  return saveVariables({ iteration, result: packResult(result), parked } satisfies StoredResult);
}

function weigh(result: Done | Parked): number {
  if (result.status === "parked") return result.saved.length + result.questions.length;
  let weight = 0;
  for (const batches of [result.rows, ...result.listed.values()]) {
    for (const batch of batches) weight += weightOf(batch);
  }
  return weight;
}
