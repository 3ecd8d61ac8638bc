// The iterations that lanes have finished or parked ahead of one loop, in its present entry.
import type { Checkpoint } from "../../actors/store.ts";
import { weightOf } from "../tables/weight-of.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import type { Done, Parked } from "./lane.ts";

/** About what a result takes in memory beside its rows. */
const OVERHEAD_BYTES = 2048;
/** Results that Loop End has passed stay for a commit that goes back before them, but no more than this. */
const PASSED_BYTES = 16 * 2 ** 20;

export interface Kept {
  readonly result: Done | Parked;
  /** Where it last waited for an answer. If it must be made again, the answer was about that and nothing else. */
  readonly parked: Parked | undefined;
  readonly weight: number;
}

/** A loop's part of a commit. */
interface AheadCut {
  /** The iteration that the commit goes on with. */
  readonly next: Iteration | undefined;
  readonly held: readonly (readonly [number, Kept])[];
  /** Those of them that are in no record yet. */
  readonly news: ReadonlySet<number>;
  /** Those of them that nothing has been done in since. */
  readonly whole: ReadonlySet<number>;
  /** It has results, and the checkpoint is from before their entry. */
  readonly isLeftOut: boolean;
}

export class Ahead {
  readonly #onOutdated: () => void;
  readonly #waiting = new Map<number, Kept>();
  readonly #passed = new Map<number, Kept>();
  #waitingWeight = 0;
  #passedWeight = 0;
  /** The iterations whose results are in no record yet. */
  #news = new Set<number>();
  /** Those that were parked, and that may have gone on since. */
  readonly #unparked = new Set<number>();
  /** The checkpoints of this entry, each with the iteration that it goes on with, unless that is the first. */
  #checkpoints = new WeakMap<Checkpoint, Iteration | undefined>();
  #first: Iteration | undefined;
  #ended = false;

  /** `onOutdated` is told when results that may have been stored no longer count. */
  constructor(onOutdated: () => void) {
    this.#onOutdated = onOutdated;
  }

  /** The bytes that wait for Loop End. */
  get weight(): number {
    return this.#waitingWeight;
  }

  get hasNews(): boolean {
    return this.#news.size > 0;
  }

  /** In order. What a skip has left behind belongs to no later entry. */
  get waiting(): [number, Kept][] {
    return this.#ended ? [] : [...this.#waiting].toSorted(([a], [b]) => a - b);
  }

  get(iteration: number): Done | Parked | undefined {
    return this.#waiting.get(iteration)?.result;
  }

  cover(checkpoint: Checkpoint, next: Iteration | undefined): void {
    if (this.#ended) this.#clear();
    this.#checkpoints.set(checkpoint, next);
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
    const stored = before?.status === "parked" && before.saved !== undefined ? before : undefined;
    if (stored && result.status === "parked" && isSame(stored, result)) return false;
    this.#forget(iteration);
    const parked = result.status === "done" ? stored : undefined;
    const weight = OVERHEAD_BYTES + weigh(result) + (parked ? weigh(parked) : 0);
    this.#waiting.set(iteration, { result, parked, weight });
    this.#waitingWeight += weight;
    this.#news.add(iteration);
    return true;
  }

  /** From a record. */
  restore(iteration: number, result: Done | Parked, parked: Parked | undefined): void {
    if (parked) this.add(iteration, parked);
    this.add(iteration, result);
    this.#news.delete(iteration);
  }

  /** Gives where it is to go on from, if it is parked. */
  start(iteration: number): Parked | undefined {
    const before = this.get(iteration);
    if (before?.status !== "parked") return undefined;
    this.#unparked.add(iteration);
    return before.saved === "" ? undefined : before;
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
  discard(isWrong: (result: Done, iteration: number) => boolean): void {
    for (const [iteration, { result, parked }] of [...this.#passed, ...this.#waiting]) {
      if (result.status !== "done" || !isWrong(result, iteration)) continue;
      if (parked && this.#waiting.has(iteration)) this.add(iteration, parked);
      else this.#forget(iteration);
    }
    this.#onOutdated();
  }

  cut(checkpoint: Checkpoint): AheadCut {
    const isCovered = this.#checkpoints.has(checkpoint);
    if (!isCovered && this.#ended) this.#clear();
    const next = isCovered ? (this.#checkpoints.get(checkpoint) ?? this.#first) : undefined;
    for (const iteration of this.#passed.keys())
      if (iteration < (next?.iteration ?? 0)) this.#forget(iteration);
    const held = isCovered ? [...this.#passed, ...this.#waiting] : [];
    const whole = new Set(held.map(([iteration]) => iteration).filter((each) => !this.#unparked.has(each)));
    const news = this.#news;
    this.#news = new Set();
    return { next, held, news, whole, isLeftOut: !isCovered && this.#waiting.size > 0 };
  }

  #forget(iteration: number): void {
    this.#waitingWeight -= this.#waiting.get(iteration)?.weight ?? 0;
    this.#passedWeight -= this.#passed.get(iteration)?.weight ?? 0;
    for (const each of [this.#waiting, this.#passed, this.#news, this.#unparked]) each.delete(iteration);
  }

  #clear(): void {
    for (const each of [this.#waiting, this.#passed, this.#news, this.#unparked]) each.clear();
    this.#waitingWeight = this.#passedWeight = 0;
    this.#checkpoints = new WeakMap();
    this.#first = undefined;
    this.#ended = false;
    this.#onOutdated();
  }
}

function isSame(one: Parked, other: Parked): boolean {
  return one.saved === other.saved && one.questions === other.questions;
}

function weigh(result: Done | Parked): number {
  if (result.status === "parked") return (result.saved?.length ?? 0) + result.questions.length;
  let weight = 0;
  for (const batches of [
    result.rows,
    ...result.listed.values(),
    ...(result.streamed?.map(({ rows }) => rows) ?? []),
  ]) {
    for (const batch of batches) weight += weightOf(batch);
  }
  return weight;
}
