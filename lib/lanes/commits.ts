// A durable run's commits while it is in a concurrent loop. The controller asks for one after each iteration that
// Loop End takes. Behind a slow iteration there are none of those, so the pool asks too, for what is finished ahead.
import type { Awaitable } from "../../actors/awaitable.ts";
import type { Clock } from "../../actors/clock.ts";
import type { Checkpoint, Committer } from "../../actors/store.ts";
import type { Ahead } from "./ahead.ts";
import type { Aheads } from "./aheads.ts";

export interface CommitsOptions {
  readonly committer: Committer;
  /** In milliseconds. */
  readonly every: number;
  readonly aheads: Aheads;
  readonly clock: Clock;
}

/** What the controller is given in place of the store's committer. */
export class Commits implements Committer {
  /** Of the entries that are under way, by the position of their region. */
  readonly entries = new Map<number, EntryCommits>();

  constructor(readonly options: CommitsOptions) {}

  isDue(position: number): boolean {
    return this.options.every === 0 || this.options.committer.isDue(position);
  }

  commit(checkpoint: Checkpoint, mustLast: boolean): Awaitable<void> {
    const { committer, aheads } = this.options;
    const entry = this.entries.get(checkpoint.position);
    aheads.cover(checkpoint);
    if (!entry?.ofEachIteration || mustLast) return committer.commit(checkpoint, mustLast);
    // Lanes that finish together share a commit: the one after the last of them.
    const next = checkpoint.reentry?.content.iteration ?? 0;
    const held = [...entry.uncommitted];
    if (held.length === 0 || entry.ahead.get(next)?.status === "done") return undefined;
    return Promise.resolve(committer.commit(checkpoint, false)).then(() => {
      for (const iteration of held) entry.uncommitted.delete(iteration);
      entry.onCommitted();
    });
  }
}

/** The commits that one entry's pool asks for. It does so only while Loop Start waits, so no other worker moves. */
export class EntryCommits {
  /** With a commit for each iteration, those whose results no commit holds yet. */
  readonly uncommitted = new Set<number>();
  readonly ofEachIteration: boolean;
  readonly #commits: Commits;
  /** Where Loop Start waits. */
  readonly #checkpoint: () => Checkpoint;
  /** An orderly stop commits the last checkpoint that the store was given, so that has to be one of this entry. */
  #isMarked = false;
  /** The store may put off a commit that it was asked for. It is asked again after a result, or some time. */
  #mayAsk = true;
  #callOff: (() => void) | undefined;

  constructor(
    commits: Commits,
    readonly ahead: Ahead,
    checkpoint: () => Checkpoint,
    readonly onCommitted: () => void,
  ) {
    this.#commits = commits;
    this.#checkpoint = checkpoint;
    this.ofEachIteration = commits.options.every === 0;
  }

  owe(iteration: number): void {
    this.#mayAsk = true;
    if (this.ofEachIteration) this.uncommitted.add(iteration);
  }

  /** If one is owed and not due yet, `remind` is called when it may be. */
  isDue(remind: () => void): boolean {
    const { aheads, clock, every } = this.#commits.options;
    if (!aheads.hasNews && this.uncommitted.size === 0) return false;
    if (this.#mayAsk && (!this.#isMarked || this.#commits.isDue(this.#checkpoint().position))) return true;
    // The store decides when a commit is due, so it is asked several times in each interval.
    this.#callOff ??= clock.after(every / 4, () => {
      this.#callOff = undefined;
      this.#mayAsk = true;
      remind();
    });
    return false;
  }

  callOffReminder(): void {
    this.#callOff?.();
    this.#callOff = undefined;
  }

  async commit(): Promise<void> {
    this.callOffReminder();
    this.#isMarked = true;
    this.#mayAsk = false;
    await this.#commits.commit(this.#checkpoint(), false);
  }
}
