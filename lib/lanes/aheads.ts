// What each concurrent loop of a schedule has ahead, and the part of a commit that keeps it. While some are parked,
// several can be under way at once.
import { type Checkpoint, placesOf } from "../../actors/store.ts";
import type { Iterations } from "../files/file-ledger.ts";
import { restoreVariables, saveVariables } from "../snippets/javascript/saved-variables.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import type { Cut, StoredAhead } from "../run/storage/store.ts";
import { Ahead, type Kept } from "./ahead.ts";
import type { Done, Parked } from "./lane.ts";
import { type PackedResult, packResult, unpackResult } from "./packed-result.ts";

type StoredResult = {
  /** Store format 2 has none: its records are of the loop at the checkpoint. */
  readonly loop?: string;
  readonly iteration: number;
  readonly result: PackedResult;
  readonly parked: Parked | undefined;
};

export class Aheads implements StoredAhead {
  readonly #loops = new Map<string, Ahead>();
  /** The concurrent loops, by the position of their region. */
  #loopAt: ReadonlyMap<number, string> = new Map();
  /** Restored, until it is known where the run is. */
  #restored: readonly string[] = [];
  /** How many records the last commit has. */
  #stored = 0;
  #storedAreWrong = false;

  get hasNews(): boolean {
    return this.#storedAreWrong || [...this.#loops.values()].some(({ hasNews }) => hasNews);
  }

  /** What waits in each loop. */
  get results(): (Done | Parked)[] {
    return [...this.#loops.values()].flatMap(({ waiting }) => waiting.map(([, { result }]) => result));
  }

  of(loop: string): Ahead {
    const ahead = this.#loops.get(loop) ?? new Ahead(() => (this.#storedAreWrong = this.#stored > 0));
    this.#loops.set(loop, ahead);
    return ahead;
  }

  restore(records: readonly string[]): void {
    this.#restored = records;
    this.#stored = records.length;
  }

  /** Before the actors start. */
  begin(loopAt: ReadonlyMap<number, string>, from: Checkpoint | undefined): void {
    this.#loopAt = loopAt;
    if (!from) return;
    // A later record of an iteration replaces an earlier one.
    for (const record of this.#restored) {
      const { loop, iteration, result, parked } = restoreVariables(record) as StoredResult;
      if (loop === undefined) this.#storedAreWrong = true;
      const owner = loop ?? loopAt.get(from.position);
      if (owner !== undefined)
        this.of(owner).restore(iteration, unpackResult(result) as Done | Parked, parked);
    }
    this.#restored = [];
    this.cover(from);
  }

  /** Says that a checkpoint lies in the present entry, or just before it, of each loop that it is at. */
  cover(checkpoint: Checkpoint): void {
    for (const place of placesOf(checkpoint)) {
      const loop = this.#loopAt.get(place.position);
      if (loop !== undefined)
        this.of(loop).cover(checkpoint, place.reentry?.content as Iteration | undefined);
    }
  }

  /** For each commit that is really made, with the very checkpoint that the committer was given. */
  cut(checkpoint: Checkpoint): Cut {
    const cuts = [...this.#loops].map(([loop, ahead]) => ({ loop, ...ahead.cut(checkpoint) }));
    const count = cuts.reduce((sum, { held }) => sum + held.length, 0);
    const isLeft = cuts.some(({ isLeftOut }) => isLeftOut);
    // Records that the loops have passed are dropped once they are the greater part.
    const keep = this.#storedAreWrong || isLeft || this.#stored > 2 * count ? 0 : this.#stored;
    const records = cuts.flatMap(({ loop, held, news }) =>
      held.filter(([iteration]) => keep === 0 || news.has(iteration)).map((each) => recordOf(loop, each)),
    );
    this.#stored = keep + records.length;
    this.#storedAreWrong = false;
    const nexts = placesOf(checkpoint).map(({ reentry }) => reentry?.content as Iteration | undefined);
    const reaches = [
      ...cuts.map(({ next, whole }) => reachOf(next, whole)),
      ...nexts.map((next) => reachOf(next)),
    ];
    return { keep, records, holds: (asked) => reaches.some((reach) => reach(asked)) };
  }

  /** All that waits, for a lane that parks with concurrent loops of its own. */
  records(): string[] {
    return [...this.#loops].flatMap(([loop, { waiting }]) => waiting.map((each) => recordOf(loop, each)));
  }
}

/** Whether work was done in the same entry as `next`, and before it or in one of the iterations `ahead`. */
function reachOf(next: Iteration | undefined, ahead?: ReadonlySet<number>): (asked: Iterations) => boolean {
  const path = next?.path() ?? [];
  return (asked) =>
    path.length > 0 &&
    path.every(({ loop, iteration }, depth) => {
      const other = asked[depth];
      if (other?.loop !== loop) return false;
      if (depth < path.length - 1) return other.iteration === iteration;
      return other.iteration < iteration || (ahead?.has(other.iteration) ?? false);
    });
}

function recordOf(loop: string, [iteration, { result, parked }]: readonly [number, Kept]): string {
  return saveVariables({ loop, iteration, result: packResult(result), parked } satisfies StoredResult);
}
