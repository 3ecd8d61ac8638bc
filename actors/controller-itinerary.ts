// Where a run is, once a region has parked: at several places, with some regions done out of turn.
// Every region before the lowest place has run.
import { prerequisitesOf } from "./controller-prerequisites.ts";
import type { RegionPlan } from "./schedule.ts";
import type { Checkpoint, Place } from "./store.ts";

interface Aside extends Place {
  /** How many answers had come when it last was entered. Absent if it has not parked in this run. */
  readonly answers?: number;
}

export class Itinerary {
  readonly #regions: readonly RegionPlan[];
  readonly #prerequisites = new Map<number, readonly number[]>();
  /** By position: the places other than the one at hand. */
  readonly #aside: Map<number, Aside>;
  readonly #done: Set<number>;
  #answers = 0;
  #answersAtEntry = 0;

  constructor(regions: readonly RegionPlan[], from: Checkpoint | undefined) {
    this.#regions = regions;
    this.#aside = new Map(from?.aside?.map((place) => [place.position, place]));
    this.#done = new Set(from?.done);
  }

  /** The run is at one place, and all that comes after it is still to do. */
  get isInOrder(): boolean {
    return this.#aside.size === 0 && this.#done.size === 0;
  }

  get hasAnswers(): boolean {
    return [...this.#aside.values()].some((place) => this.#isDue(place));
  }

  /** The lowest place that is set aside. */
  get first(): Place {
    return this.#aside.get(Math.min(...this.#aside.keys()))!;
  }

  noteAnswer(): void {
    this.#answers += 1;
  }

  noteEntry(): void {
    this.#answersAtEntry = this.#answers;
  }

  /** An answer that has come since the region was entered may be the one that it lacked. */
  park({ position, reentry }: Place): void {
    this.#aside.set(position, { position, reentry, answers: this.#answersAtEntry });
  }

  /** Says of the regions from `start` up to `end` that they have run, or that a jump makes them due again. */
  mark(start: number, end: number, isDone: boolean): void {
    for (let position = start; position < end; position++) {
      this.#aside.delete(position);
      if (isDone) this.#done.add(position);
      else this.#done.delete(position);
    }
  }

  /** Takes out the regions that were done out of turn, and that now lie before every place. */
  catchUp({ position }: Place): number[] {
    const lowest = Math.min(position, ...this.#aside.keys());
    const passed = [...this.#done].filter((each) => each < lowest);
    for (const each of passed) this.#done.delete(each);
    return passed;
  }

  /** The earliest place that can go on, when in order the run would come to `next`. None if all waits. */
  take(next: Place): Place | undefined {
    const onward = this.#onward(next);
    if (onward) this.#aside.set(onward.position, onward);
    const due = [...this.#aside.values()].filter((place) => this.#isDue(place));
    const [earliest] = due.toSorted((a, b) => a.position - b.position);
    if (earliest) this.#aside.delete(earliest.position);
    return earliest;
  }

  checkpointAt({ position, reentry }: Place): Checkpoint {
    const aside = [...this.#aside.values()]
      .filter((place) => place.position !== position)
      .map((place) => ({ position: place.position, reentry: place.reentry }));
    const done = [...this.#done];
    return { position, reentry, ...(aside.length > 0 && { aside }), ...(done.length > 0 && { done }) };
  }

  #isDue({ answers }: Aside): boolean {
    return answers !== this.#answers;
  }

  /** The first region from here on that is still to do, is no place yet, and waits for no other. */
  #onward(next: Place): Place | undefined {
    const lowest = Math.min(next.position, ...this.#aside.keys());
    const hasRun = (position: number): boolean => position < lowest || this.#done.has(position);
    for (let position = next.position; position < this.#regions.length; position++) {
      if (hasRun(position) || this.#aside.has(position)) continue;
      if (!this.#prerequisitesOf(position).every(hasRun)) continue;
      return { position, reentry: position === next.position ? next.reentry : undefined };
    }
    return this.#aside.size === 0 ? { position: this.#regions.length, reentry: undefined } : undefined;
  }

  #prerequisitesOf(position: number): readonly number[] {
    const known = this.#prerequisites.get(position) ?? prerequisitesOf(this.#regions, position);
    this.#prerequisites.set(position, known);
    return known;
  }
}
