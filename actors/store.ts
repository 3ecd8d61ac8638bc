// Where materialized links live, and where a run's progress can be made to last.
import type { RecordBatch } from "apache-arrow";
import type { Awaitable } from "./awaitable.ts";
import type { StampedState } from "./messages.ts";
import type { Batches } from "./operator.ts";

export interface DocumentStore {
  exists(uri: string): boolean;
  /** An empty result document, in place of any that is there. */
  create(uri: string): Awaitable<void>;
  append(uri: string, batch: RecordBatch): Awaitable<void>;
  read(uri: string): Batches;
  /** Gives the same array for as long as the document stays the same. */
  readWhole(uri: string): Awaitable<readonly RecordBatch[]>;
  /** A state document with these rows, in place of any that is there. */
  writeState(uri: string, rows: readonly StampedState[]): Awaitable<void>;
  /** No rows if there is no such document. */
  readState(uri: string): Awaitable<readonly StampedState[]>;
  release(uri: string): void;
}

/** A place between two regions. */
export interface Place {
  /** The index of the region to enter next. */
  readonly position: number;
  /** The state to enter it with, after a jump. */
  readonly reentry: StampedState | undefined;
}

/** With the live documents, it is all that a run needs to go on. Until a region parks, it is just one place. */
export interface Checkpoint extends Place {
  /** The other places that the run is at: where it has parked, or left off to go back to an answer. */
  readonly aside?: readonly Place[] | undefined;
  /** The positions of the regions that have run ahead of one of the places. */
  readonly done?: readonly number[] | undefined;
}

export function placesOf(checkpoint: Checkpoint): Place[] {
  return [checkpoint, ...(checkpoint.aside ?? [])];
}

/** In the iterations that are under way. */
export function hasRun(checkpoint: Checkpoint, position: number): boolean {
  const isBeforeAll = placesOf(checkpoint).every((place) => position < place.position);
  return isBeforeAll || (checkpoint.done?.includes(position) ?? false);
}

/** Asked after every iteration, and after every region outside the loops. No worker runs meanwhile. */
export interface Committer {
  /** `position` is that of the region to enter next. */
  isDue(position: number): boolean;
  /** With `mustLast` the run is about to park, and goes on from this very commit. */
  commit(checkpoint: Checkpoint, mustLast: boolean): Awaitable<void>;
}
