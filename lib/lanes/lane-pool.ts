// Keeps the lanes of one loop entry busy, ahead of the iteration that is wanted next.
import type { Clock } from "../../actors/clock.ts";
import { fatal } from "../../actors/fatal.ts";
import type { Parts } from "../run/loops/split-each.ts";
import { FailureElsewhere, RunError } from "../run/run-error.ts";
import type { Ahead } from "./ahead.ts";
import type { Done, Failed, Lane, LaneResult, Parked, Span } from "./lane.ts";

/** How many iterations, for each lane, may be ahead while it is Loop End that lags. */
const AHEAD_PER_LANE = 4;
/** Behind a slow iteration the lanes go on, until this much waits. */
const AHEAD_BYTES = 64 * 2 ** 20;
/** A lane works this many times as long as its last check took, at most a second, before the next. */
const WORK_PER_CHECK = 10;

export interface PoolOptions extends Span {
  readonly lanes: number;
  readonly open: (number: number) => Lane;
  readonly parts: Parts;
  readonly ahead: Ahead;
  readonly clock: Clock;
  readonly paused: boolean;
  /** A failure must be the one that a sequential loop would meet, so earlier iterations go on. */
  readonly failsInOrder: boolean;
  /** A result takes up its lane's place until a commit holds it. */
  readonly commitsEach: boolean;
  /** While a reader lags, this gives a promise, and nothing more is started. */
  readonly backlog: () => PromiseLike<unknown> | undefined;
  /** For an iteration that an earlier run parked. */
  readonly staysParked: (parked: Parked) => boolean;
  readonly onStarted: (iteration: number) => void;
  readonly onDone: (iteration: number, result: Done) => void;
  /** Something has happened that `status` may show. */
  readonly onChange: () => void;
}

interface Slot {
  readonly lane: Lane;
  /** The earliest iteration whose result the lane still owes. */
  owes: number;
  checkAt: number;
}

export class LanePool {
  /** With `commitsEach`, the iterations whose results no commit holds yet. */
  readonly uncommitted = new Set<number>();
  readonly #options: PoolOptions;
  readonly #slots: Slot[] = [];
  readonly #free: Slot[] = [];
  readonly #busy = new Set<Slot>();
  #wanted: number;
  #next: number;
  /** One past the last iteration that is still of use. */
  #end: number;
  #skipsLeft: number;
  #failure: { readonly iteration: number; readonly result: Failed } | undefined;
  #crash: { readonly error: unknown } | undefined;
  #paused: boolean;
  #awaitsReader = false;
  #closing: Promise<unknown> | undefined;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#wanted = this.#next = options.first;
    this.#end = options.end;
    this.#paused = options.paused;
    const skipped = options.ahead.results.filter((result) => result.status === "done" && result.skipped);
    this.#skipsLeft = options.skipsLeft - skipped.length;
  }

  /** Of the iteration that is wanted. It is `parked` only once there is nothing else to do. */
  get status(): "ready" | "failed" | "parked" | "running" {
    const result = this.#options.ahead.get(this.#wanted);
    if (result?.status === "done") return "ready";
    if (this.#closing || this.#failure?.iteration === this.#wanted) return "failed";
    const isThrough = this.#next > this.#wanted && (this.#next >= this.#end || this.#skipsLeft < 0);
    return result && isThrough && this.#busy.size === 0 ? "parked" : "running";
  }

  /** Iterations are wanted in order. */
  want(iteration: number): void {
    this.#wanted = iteration;
    this.#next = Math.max(this.#next, iteration);
    this.#fill();
  }

  /** Once the status is `ready` or `failed`. */
  take(): Done | Failed {
    const result = this.#options.ahead.get(this.#wanted);
    if (result?.status === "done") return result;
    if (this.#failure && !this.#crash) return this.#failure.result;
    const { error = new Error("the lanes were closed") } = this.#crash ?? {};
    throw fatal(error instanceof RunError ? new FailureElsewhere(error) : error);
  }

  committed(iterations: readonly number[]): void {
    for (const iteration of iterations) this.uncommitted.delete(iteration);
    this.#fill();
  }

  async pause(): Promise<void> {
    this.#paused = true;
    await Promise.all(Array.from(this.#busy, async ({ lane }) => lane.pause?.()));
    await this.#closing;
  }

  resume(): void {
    this.#paused = false;
    for (const { lane } of this.#slots) lane.resume?.();
    this.#fill();
  }

  async close(): Promise<void> {
    await (this.#closing ??= Promise.all(this.#slots.map(({ lane }) => lane.close())));
  }

  #fill(): void {
    while (this.#busy.size + this.uncommitted.size < this.#options.lanes) {
      const iteration = this.#takeNext();
      if (iteration === undefined) return;
      const slot = this.#free.pop() ?? this.#newSlot();
      slot.owes = iteration;
      this.#busy.add(slot);
      void this.#work(slot);
    }
  }

  #newSlot(): Slot {
    const slot = { lane: this.#options.open(this.#slots.length), owes: 0, checkAt: 0 };
    this.#slots.push(slot);
    return slot;
  }

  /** The next iteration to start, if one may be started now. */
  #takeNext(): number | undefined {
    const { ahead, lanes, staysParked } = this.#options;
    if (this.#paused || this.#closing) return undefined;
    for (let before; (before = ahead.get(this.#next)); this.#next++) {
      if (before.status === "parked" && !staysParked(before)) break;
    }
    if (this.#next >= this.#end) return undefined;
    if (this.#next === this.#wanted) return this.#next++;
    if (this.#skipsLeft < 0 || this.#readerLags()) return undefined;
    const status = ahead.get(this.#wanted)?.status;
    // Nothing that waits behind a question goes away by waiting, and all other work is to be done first.
    const hasRoom =
      (status === "parked" && ![...this.#busy].some(({ owes }) => owes === this.#wanted)) ||
      this.#next < this.#wanted + lanes ||
      (ahead.weight < AHEAD_BYTES &&
        (status !== "done" || this.#next < this.#wanted + lanes * AHEAD_PER_LANE));
    return hasRoom ? this.#next++ : undefined;
  }

  #readerLags(): boolean {
    if (this.#awaitsReader) return true;
    const backlog = this.#options.backlog();
    void backlog?.then(() => {
      this.#awaitsReader = false;
      this.#fill();
    });
    return (this.#awaitsReader = backlog !== undefined);
  }

  async #work(slot: Slot): Promise<void> {
    const { clock, commitsEach, onChange } = this.#options;
    const { lane } = slot;
    try {
      const results = new Map<number, LaneResult>();
      for (let iteration: number | undefined = slot.owes; iteration !== undefined;) {
        const result = await this.#run(lane, iteration);
        results.set(iteration, result);
        // Large variables take long to check, so quick iterations share a check.
        const sharesCheck =
          lane.check && result.status === "done" && !commitsEach && clock.now() < slot.checkAt;
        iteration = sharesCheck ? this.#takeNext() : undefined;
      }
      if (lane.check) slot.checkAt = Math.min(WORK_PER_CHECK * (await lane.check()), 1000) + clock.now();
      for (const [iteration, result] of results) this.#keep(iteration, result);
      this.#busy.delete(slot);
      if (slot.owes < this.#end) this.#free.push(slot);
      this.#fill();
    } catch (error) {
      this.#busy.delete(slot);
      // Otherwise it was this pool that closed the lane.
      if (!this.#closing && slot.owes < this.#end) {
        this.#crash = { error };
        void this.close();
      }
    }
    onChange();
  }

  #run(lane: Lane, iteration: number): Promise<LaneResult> {
    const { parts, ahead, onStarted } = this.#options;
    const before = ahead.get(iteration);
    const from = before?.status === "parked" ? before : undefined;
    onStarted(iteration);
    return lane.run({ iteration, rows: parts.rows(iteration), variables: parts.variables(iteration), from });
  }

  #keep(iteration: number, result: LaneResult): void {
    const { ahead, commitsEach, failsInOrder, onDone } = this.#options;
    // Once the pool is closed, what is ahead may belong to another entry.
    if (this.#closing) return;
    if (result.status !== "failed") {
      if (ahead.add(iteration, result) && commitsEach) this.uncommitted.add(iteration);
      if (result.status === "parked") return;
      if (result.skipped) this.#skipsLeft -= 1;
      onDone(iteration, result);
    } else if (iteration < this.#end) {
      this.#failure = { iteration, result };
      this.#end = iteration;
      if (!failsInOrder) void this.close();
      else for (const { lane, owes } of this.#busy) if (owes > iteration) void lane.close();
    }
  }
}
