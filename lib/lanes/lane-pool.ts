// The pool's actor, with its lanes. The machine says when; this does it.
import { type Actor, createActor } from "xstate";
import { andThen, type Awaitable, isPending } from "../../actors/awaitable.ts";
import type { Clock } from "../../actors/clock.ts";
import { fatal } from "../../actors/fatal.ts";
import { rememberTransitions } from "../../actors/remember-transitions.ts";
import type { Wait } from "../../actors/schedule.ts";
import type { Parts } from "../run/loops/split-each.ts";
import type { Asker } from "../run/questions/asking.ts";
import { FailureElsewhere, RunError } from "../run/run-error.ts";
import type { Ahead } from "./ahead.ts";
import type { EntryCommits } from "./commits.ts";
import { Dealer } from "./dealer.ts";
import type { Done, Failed, LaneResult, Lanes, Parked, Span } from "./lane.ts";
import { questionsOf } from "./open-questions.ts";
import { type PoolEffects, type PoolEvent, poolMachine } from "./pool-machine.ts";
import { Unchecked } from "./unchecked.ts";

export interface PoolOptions extends Span {
  readonly lanes: number;
  readonly open: () => Promise<Lanes>;
  readonly parts: Parts;
  readonly ahead: Ahead;
  readonly clock: Clock;
  readonly questions: Asker;
  readonly commits: EntryCommits | undefined;
  readonly paused: boolean;
  readonly cancelled: AbortSignal | undefined;
  /** While a reader lags, this gives a promise, and nothing more is started. */
  readonly backlog: () => PromiseLike<unknown> | undefined;
  readonly onStarted: (iteration: number) => void;
  readonly onDone: (iteration: number, result: Done) => void;
}

export class LanePool implements PoolEffects {
  readonly #options: PoolOptions;
  readonly #actor: Actor<typeof poolMachine>;
  readonly #dealer: Dealer;
  #lanes: Lanes | undefined;
  #unchecked: Unchecked | undefined;
  /** How many lanes have an iteration. */
  #running = 0;
  #paused: boolean;
  #backlog: PromiseLike<unknown> | undefined;
  /** The earliest failure that a loop around this one may skip. */
  #failure: { readonly iteration: number; readonly result: Failed } | undefined;
  /** What no loop may skip. */
  #error: unknown;
  /** The opening, or the last commit. It never rejects. */
  #ownWork: Promise<void> | undefined;
  #closing: Promise<void> | undefined;
  #endWait: (() => void) | undefined;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#paused = options.paused;
    this.#dealer = new Dealer({
      ...options,
      readerLags: () => this.#readerLags(),
      onParkedBefore: (iteration, parked) => this.#awaitAnswer(iteration, parked, true),
    });
    this.#actor = createActor(rememberTransitions(poolMachine), { input: { pool: this } });
    this.#actor.subscribe({ error: (error) => ((this.#error = error), this.letThrough()) });
    this.#actor.start();
  }

  get wantsLast(): boolean {
    return this.#dealer.wanted + 1 === this.#options.end;
  }

  /** Loop Start's gate. Iterations are wanted in order. */
  want(iteration: number): Wait | "park" | undefined {
    if (iteration !== this.#dealer.wanted || this.#actor.getSnapshot().value === "parked") {
      this.#dealer.wanted = iteration;
      this.#send("wanted");
    }
    const snapshot = this.#actor.getSnapshot();
    if (snapshot.status === "error" || snapshot.value === "broken") throw fatal(this.#error);
    if (!snapshot.hasTag("holdsLoopStart")) return snapshot.value === "parked" ? "park" : undefined;
    return { reason: "lanes", until: new Promise<void>((end) => (this.#endWait = end)) };
  }

  /** What the gate has opened for. */
  take(): Done | Failed {
    const result = this.#options.ahead.get(this.#dealer.wanted);
    if (result?.status === "done") return result;
    if (this.#failure && this.#error === undefined) return this.#failure.result;
    const error = this.#error ?? new Error("the lanes were closed");
    throw fatal(error instanceof RunError ? new FailureElsewhere(error) : error);
  }

  /** Settles once nothing is at work. */
  async pause(): Promise<void> {
    this.#paused = true;
    await Promise.all([this.#ownWork, this.#lanes?.pause()]);
    await this.#unchecked?.checkAll();
    await this.#closing;
  }

  resume(): void {
    this.#paused = false;
    this.#lanes?.resume();
    this.moved();
  }

  /** The entry is over, however it ended. What is finished stays in `ahead`. */
  async leave(): Promise<void> {
    this.#send("left");
    await Promise.all([this.#close(), this.#ownWork]);
  }

  readonly moved = (): void => this.#send("moved");

  openLanes(): void {
    const { open, clock } = this.#options;
    const opening = open().then(async (lanes) => {
      if (this.#closing) return lanes.close();
      this.#lanes = lanes;
      this.#unchecked =
        lanes.check &&
        new Unchecked({
          check: lanes.check,
          clock,
          isIdle: () => this.#running === 0,
          onChecked: (results) => {
            for (const [iteration, result] of results) this.#keep(iteration, result);
            this.moved();
          },
          onFailed: (error) => this.#crash(error),
        });
    });
    this.#ownWork = this.#tellEnd(opening, "opened");
  }

  deal(): void {
    const { lanes, commits } = this.#options;
    // With a commit for each iteration, a result takes up its lane's place until a commit holds it.
    const held = commits?.ofEachIteration ? commits.uncommitted.size + (this.#unchecked?.size ?? 0) : 0;
    while (!this.#paused && !this.#closing && this.#running + held < lanes) {
      const iteration = this.#dealer.take();
      if (iteration === undefined) break;
      this.#start(iteration);
    }
    this.#unchecked?.checkIfDue();
  }

  look(): void {
    const { ahead, commits } = this.#options;
    const { wanted, isThrough } = this.#dealer;
    const status = ahead.get(wanted)?.status;
    // Closing the lanes, like a commit, is work that a paused run must not do.
    if (this.#paused) return;
    if (status === "done") this.#send("finished");
    else if (commits?.isDue(this.moved)) this.#send("commitIsDue");
    else if (this.#closing || this.#failure?.iteration === wanted) this.#send("failed");
    else if (status === "parked" && isThrough) this.#send("stuck");
  }

  commit(): void {
    this.#ownWork = this.#tellEnd(this.#options.commits!.commit(), "committed");
  }

  closeLanes(): void {
    void this.#tellEnd(this.#close(), "closed");
  }

  letThrough(): void {
    this.#options.commits?.callOffReminder();
    this.#endWait?.();
    this.#endWait = undefined;
  }

  #send(type: PoolEvent["type"]): void {
    if (this.#actor.getSnapshot().status === "active") this.#actor.send({ type });
  }

  #tellEnd(work: Promise<unknown>, type: PoolEvent["type"]): Promise<void> {
    return work.then(
      () => this.#send(type),
      (error: unknown) => {
        this.#error = error;
        this.#send("threw");
      },
    );
  }

  #close(): Promise<void> {
    this.#unchecked?.drop();
    return (this.#closing ??= Promise.resolve(this.#lanes?.close()));
  }

  #start(iteration: number): void {
    const { parts, ahead, onStarted } = this.#options;
    const from = ahead.start(iteration);
    const input = { iteration, rows: parts.rows(iteration), variables: parts.variables(iteration), from };
    this.#running += 1;
    this.#lanes!.run(input).then(
      (result) => {
        this.#running -= 1;
        // A lane may end before the controller has heard of a cancel, with an iteration that the cancel has cut short.
        if (this.#closing || this.#options.cancelled?.aborted) return;
        if (this.#unchecked) this.#unchecked.add(iteration, result);
        else this.#keep(iteration, result);
        this.moved();
      },
      (error: unknown) => {
        this.#running -= 1;
        this.#dealer.back(iteration);
        // Otherwise it was this pool that cancelled the iteration.
        if (this.#dealer.isOfUse(iteration)) this.#crash(error);
        else this.moved();
      },
    );
    onStarted(iteration);
  }

  #keep(iteration: number, result: LaneResult): void {
    const { ahead, commits, onDone } = this.#options;
    // Once the pool is closed, what is ahead may belong to another entry.
    if (this.#closing) return;
    if (result.status !== "failed" && ahead.add(iteration, result)) commits?.owe(iteration);
    if (result.status === "parked") return this.#awaitAnswer(iteration, result, false);
    this.#dealer.back(iteration);
    if (result.status === "failed") return this.#fail(iteration, result);
    if (result.skipped) this.#dealer.skipped();
    onDone(iteration, result);
  }

  /** The failure must be the one that a sequential loop would meet, so earlier iterations go on. */
  #fail(iteration: number, result: Failed): void {
    if (!this.#dealer.isOfUse(iteration)) return;
    this.#failure = { iteration, result };
    this.#dealer.endAt(iteration);
    this.#lanes?.cancelAfter(iteration);
  }

  #crash(error: unknown): void {
    if (this.#closing) return;
    this.#error = error;
    void this.#close();
    this.moved();
  }

  /** One with no question waits for more budget. If it `isOld`, parked before this pool began, there may be some. */
  #awaitAnswer(iteration: number, parked: Parked, isOld: boolean): void {
    const questions = questionsOf(parked);
    const wake = (): void =>
      void andThen(noted, () => {
        this.#dealer.answered(iteration);
        this.moved();
      });
    if (questions.length === 0 && !isOld) this.#dealer.spendBudget();
    const stays =
      (questions.length > 0 ? this.#options.questions.watch?.(questions, wake) : undefined) ?? !isOld;
    const noted: Awaitable<void> = andThen(stays, (does) =>
      does ? this.#dealer.back(iteration) : this.#dealer.answered(iteration),
    );
    if (isPending(noted)) noted.then(this.moved, (error: unknown) => this.#crash(error));
  }

  #readerLags(): boolean {
    this.#backlog ??= this.#options.backlog()?.then(() => {
      this.#backlog = undefined;
      this.moved();
    });
    return this.#backlog !== undefined;
  }
}
