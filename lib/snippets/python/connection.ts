// One run's line to an interpreter: calls take turns at it, in order.
import { type Awaitable, isPending } from "../../../actors/awaitable.ts";
import { fatal } from "../../../actors/fatal.ts";
import type { Attempt } from "../host.ts";
import type { Attachments } from "./columns.ts";
import { Loan } from "./loan.ts";
import type { Pool } from "./pool.ts";
import type { Answer, Command, Launcher, Message } from "./protocol.ts";

/** How long `close` lets a snippet finish, and then the interpreter tidy up, before it stops the interpreter. */
const FINISH_MS = 100;
const RESET_MS = 500;

export interface Request extends Attachments {
  readonly commands: Command[];
}

/** Requests are written when their turn comes, so that they agree with what Python holds by then. */
export type Writer = (request: Request) => Command | undefined;

export interface Reply {
  readonly answer: Answer;
  readonly buffers: readonly Uint8Array[];
}

/** A call that could not be answered at once. */
interface Unanswered {
  readonly signal: AbortSignal | undefined;
  readonly reject: (error: unknown) => void;
  isSent: boolean;
}

export class Connection {
  /** Counts what was asked of it, deferred commands included. */
  asked = 0;
  /** Called when the interpreter has gone to another run. The next one knows nothing of this run. */
  onLeft: () => void = () => {};
  readonly #loan: Loan;
  /** What a call that failed before it was sent had written, which the next one carries. */
  #request: Request | undefined;
  #deferred: Writer[] = [];
  /** Settles when all that was asked so far is done. Undefined when it is. */
  #busy: Promise<unknown> | undefined;
  #failure: unknown;
  readonly #unanswered = new Set<Unanswered>();
  /** That of the request which Python is working on. */
  #heeded: AbortSignal | undefined;
  readonly #watched = new WeakSet<AbortSignal>();
  /** What `asked` was when the pool last wanted the interpreter, and when Python last would not leave it. */
  #askedWhenWanted = -1;
  #askedWhenKept = -1;
  #closing: Promise<void> | undefined;

  constructor(pool: Pool, launcher: Launcher, print: (text: string) => void) {
    this.#loan = new Loan(pool, launcher, print, (isUrgent) => this.#leave(isUrgent));
  }

  get deferred(): number {
    return this.#deferred.length;
  }

  get isClosing(): boolean {
    return this.#closing !== undefined;
  }

  /** Sends a command with the next call. */
  defer(write: Writer): void {
    this.asked++;
    if (!this.#closing) this.#deferred.push(write);
  }

  /** Does the work when the interpreter is free for it. If the attempt's signal aborts before then, fails with its reason. */
  turn<T>(work: () => Awaitable<T>, attempt?: Attempt): Awaitable<T> {
    if (this.#failure) throw this.#failure;
    const signal = attempt?.signal;
    signal?.throwIfAborted();
    this.asked++;
    const deferred = this.#deferred;
    if (deferred.length > 0) this.#deferred = [];
    const before = deferred.length > 0 ? deferred : undefined;
    const begin = (): Awaitable<T> => {
      if (before) for (const write of before) this.#add(write);
      signal?.throwIfAborted();
      return work();
    };
    if (!this.#busy && this.#loan.interpreter && !attempt?.beforeTurn) {
      const result = begin();
      return isPending(result) ? this.#await(signal, true, () => result) : result;
    }
    const resumeTimeout = attempt?.suspendTimeout?.();
    return this.#await(signal, false, async (call) => {
      try {
        await this.#busy;
        if (!this.#failure) await this.#loan.borrow();
        if (!this.#failure && attempt?.beforeTurn) await attempt.beforeTurn();
      } catch (error) {
        this.#failure = fatal(error);
      }
      resumeTimeout?.();
      if (this.#failure) throw this.#failure;
      call.isSent = true;
      return begin();
    });
  }

  /** Within a turn. Python is interrupted once the signal aborts. The promise rejects only if it has died. */
  send(write: Writer, signal?: AbortSignal): Awaitable<Reply> {
    const interpreter = this.#loan.interpreter;
    if (!interpreter || (this.#failure && !interpreter.alive)) throw this.#failure;
    const { commands, buffers } = this.#add(write);
    this.#request = undefined;
    const message = interpreter.call({ text: JSON.stringify(commands), buffers });
    if (!isPending(message)) return replyOf(message);
    this.#heeded = signal;
    this.#watch(signal);
    if (signal?.aborted) interpreter.interrupt();
    return Promise.resolve(message).then(replyOf);
  }

  /** Within a turn, in place of an interpreter that has died. */
  async replace(): Promise<void> {
    this.#request = undefined;
    this.onLeft();
    this.#loan.giveBack();
    await this.#loan.borrow();
  }

  /** Gives the error with which every later call fails. */
  fail(error: unknown): unknown {
    return (this.#failure ??= error);
  }

  close(hadSecrets = false): Promise<void> {
    return (this.#closing ??= this.#close(hadSecrets));
  }

  #await<T>(
    signal: AbortSignal | undefined,
    isSent: boolean,
    work: (call: Unanswered) => PromiseLike<T>,
  ): Promise<T> {
    this.#watch(signal);
    return new Promise<T>((resolve, reject) => {
      const call = { signal, reject, isSent };
      this.#unanswered.add(call);
      const done = (): void => {
        this.#unanswered.delete(call);
        if (this.#busy === busy) this.#busy = undefined;
      };
      const busy: Promise<void> = Promise.resolve(work(call)).then(
        (value) => (done(), resolve(value)),
        (error: Error) => (done(), reject(error)),
      );
      this.#busy = busy;
    });
  }

  /** A call that is at work fails only when it has stopped, or with the news that it would not. */
  #watch(signal: AbortSignal | undefined): void {
    if (!signal || this.#watched.has(signal)) return;
    this.#watched.add(signal);
    const abort = (): void => {
      if (this.#heeded === signal) this.#loan.interpreter?.interrupt();
      for (const call of this.#unanswered)
        if (call.signal === signal && !call.isSent) call.reject(signal.reason);
    };
    signal.addEventListener("abort", abort, { once: true });
  }

  #add(write: Writer): Request {
    const request = (this.#request ??= { arrow: this.#loan.interpreter!.arrow, commands: [], buffers: [] });
    const command = write(request);
    if (command) request.commands.push(command);
    return request;
  }

  /** Unless it is urgent, only a run that has asked for nothing since the pool last came is disturbed. */
  #leave(isUrgent: boolean): void {
    const isQuiet = this.#askedWhenWanted === this.asked;
    this.#askedWhenWanted = this.asked;
    if (this.#closing || this.#busy || this.#askedWhenKept === this.asked || !(isQuiet || isUrgent)) return;
    const leave = async (): Promise<void> => {
      this.#askedWhenKept = this.asked + 1;
      await this.turn(async () => {
        const { answer } = await this.send(() => ["leave"]);
        if (answer.value !== true || this.#closing) return;
        this.onLeft();
        this.#loan.giveBack();
      });
    };
    // If the interpreter has died, the run's next call says so.
    leave().catch(() => {});
  }

  async #close(hadSecrets: boolean): Promise<void> {
    this.#failure = new DOMException("The run's Python was closed", "AbortError");
    for (const { reject } of this.#unanswered) reject(this.#failure);
    this.#deferred = [];
    this.#request = undefined;
    const { interpreter } = this.#loan;
    if (!interpreter) return this.#loan.giveBack();
    const reset = async (): Promise<void> => {
      const { answer } = await this.send(() => ["reset", hadSecrets]);
      if (answer.value !== "clean") throw new Error(answer.error?.message);
    };
    const isClean = (await succeeds(this.#busy, FINISH_MS)) && (await succeeds(reset(), RESET_MS));
    if (!isClean) await interpreter.stop();
    this.#loan.giveBack();
  }
}

function replyOf({ text, buffers }: Message): Reply {
  return { answer: JSON.parse(text) as Answer, buffers };
}

function succeeds(work: Promise<unknown> | undefined, milliseconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    const settle = (outcome: boolean) => () => (clearTimeout(timer), resolve(outcome));
    Promise.resolve(work).then(settle(true), settle(false));
  });
}
