// One run's line to an interpreter: calls go one at a time, in order, each as one message.
import { andThen, type Awaitable, isPending } from "../../../actors/awaitable.ts";
import { fatal } from "../../../actors/fatal.ts";
import type { Attempt } from "../host.ts";
import type { Attachments } from "./columns.ts";
import { Loan } from "./loan.ts";
import type { Pool } from "./pool.ts";
import type { Answer, Command, Launcher } from "./protocol.ts";

/** How long `close` lets a snippet finish, and then the interpreter tidy up, before it stops the interpreter. */
const FINISH_MS = 100;
const RESET_MS = 500;

export interface Request extends Attachments {
  readonly commands: Command[];
}

/** Requests are written when their turn comes, so that they agree with what Python holds by then. */
export type Writer = (request: Request) => Command | undefined;
export type Reader<T> = (answer: Answer, buffers: readonly Uint8Array[]) => T;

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

  /** Sends a command with the next call. */
  defer(write: Writer): void {
    this.asked++;
    if (!this.#closing) this.#deferred.push(write);
  }

  /** Once the attempt's signal aborts, the call is dropped or interrupted, and fails with the signal's reason. */
  call<T>(write: Writer, read: Reader<T>, attempt?: Attempt): Awaitable<T> {
    if (this.#closing) throw this.#failure;
    const signal = attempt?.signal;
    signal?.throwIfAborted();
    this.asked++;
    const deferred = this.#deferred;
    if (deferred.length > 0) this.#deferred = [];
    const before = deferred.length > 0 ? deferred : undefined;
    if (!this.#busy && this.#loan.interpreter && !attempt?.beforeTurn) {
      const result = this.#send(before, write, read, signal);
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
      return this.#send(before, write, read, signal);
    });
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  #await<T>(
    signal: AbortSignal | undefined,
    isSent: boolean,
    work: (call: Unanswered) => PromiseLike<T>,
  ): Promise<T> {
    if (signal && !this.#watched.has(signal)) {
      this.#watched.add(signal);
      signal.addEventListener("abort", () => this.#abort(signal), { once: true });
    }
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
  #abort(aborted: AbortSignal): void {
    for (const { signal, reject, isSent } of this.#unanswered) {
      if (signal !== aborted) continue;
      if (isSent) this.#loan.interpreter?.interrupt();
      else reject(aborted.reason);
    }
  }

  #send<T>(
    before: readonly Writer[] | undefined,
    write: Writer,
    read: Reader<T>,
    signal?: AbortSignal,
  ): Awaitable<T> {
    const interpreter = this.#loan.interpreter!;
    const request = (this.#request ??= { arrow: interpreter.arrow, commands: [], buffers: [] });
    if (before) for (const each of before) add(each, request);
    signal?.throwIfAborted();
    add(write, request);
    this.#request = undefined;
    const reply = interpreter.call({ text: JSON.stringify(request.commands), buffers: request.buffers });
    return andThen(reply, ({ text, buffers }) => {
      signal?.throwIfAborted();
      return read(JSON.parse(text) as Answer, buffers);
    });
  }

  /** Unless it is urgent, only a run that has asked for nothing since the pool last came is disturbed. */
  #leave(isUrgent: boolean): void {
    const isQuiet = this.#askedWhenWanted === this.asked;
    this.#askedWhenWanted = this.asked;
    if (this.#closing || this.#busy || this.#askedWhenKept === this.asked || !(isQuiet || isUrgent)) return;
    const leave = async (): Promise<void> => {
      this.#askedWhenKept = this.asked + 1;
      await this.call(
        () => ["leave"],
        ({ value }) => {
          if (value !== true || this.#closing) return;
          this.onLeft();
          this.#loan.giveBack();
        },
      );
    };
    // If the interpreter has died, the run's next call says so.
    leave().catch(() => {});
  }

  async #close(): Promise<void> {
    this.#failure = new DOMException("The run's Python was closed", "AbortError");
    for (const { reject } of this.#unanswered) reject(this.#failure);
    this.#deferred = [];
    this.#request = undefined;
    const { interpreter } = this.#loan;
    if (!interpreter) return this.#loan.giveBack();
    const reset = async (): Promise<void> => {
      const error = await this.#send(
        undefined,
        () => ["reset"],
        (answer) => answer.error,
      );
      if (error) throw new Error(error.message);
    };
    const isClean = (await succeeds(this.#busy, FINISH_MS)) && (await succeeds(reset(), RESET_MS));
    if (!isClean) await interpreter.stop();
    this.#loan.giveBack();
  }
}

function add(write: Writer, request: Request): void {
  const command = write(request);
  if (command) request.commands.push(command);
}

function succeeds(work: Promise<unknown> | undefined, milliseconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    const settle = (outcome: boolean) => () => (clearTimeout(timer), resolve(outcome));
    Promise.resolve(work).then(settle(true), settle(false));
  });
}
