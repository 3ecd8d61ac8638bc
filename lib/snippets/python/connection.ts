// One run's line to an interpreter: calls go one at a time, in order, each as one message.
import { andThen, type Awaitable, isPending } from "../../../actors/awaitable.ts";
import type { Attachments } from "./columns.ts";
import type { Pool, Waiter } from "./pool.ts";
import type { Answer, Command, Interpreter } from "./protocol.ts";

/** How long `close` lets a snippet finish, and then the interpreter tidy up, before it stops the interpreter. */
const FINISH_MS = 100;
const RESET_MS = 500;

export interface Request extends Attachments {
  readonly commands: Command[];
}

/** Requests are written when their turn comes, so that they agree with what Python holds by then. */
export type Writer = (request: Request) => Command | undefined;
export type Reader<T> = (answer: Answer, buffers: readonly Uint8Array[]) => T;

export class Connection {
  readonly #pool: Pool;
  #waiter!: Waiter;
  #interpreter: Interpreter | undefined;
  /** What a call that failed before it was sent had written, which the next one carries. */
  #request: Request | undefined;
  #deferred: Writer[] = [];
  /** Settles when all that was asked so far is done. Undefined when it is. */
  #busy: Promise<unknown> | undefined;
  #failure: Error | undefined;
  readonly #unanswered = new Set<(error: Error) => void>();
  #closing: Promise<void> | undefined;

  constructor(pool: Pool, print: (text: string) => void) {
    this.#pool = pool;
    const borrowed = new Promise<void>((resolve) => {
      this.#waiter = {
        resolve: (interpreter) => {
          this.#interpreter = interpreter;
          interpreter.print = print;
          resolve();
        },
        reject: (error) => {
          this.#failure = error as Error;
          resolve();
        },
      };
      pool.borrow(this.#waiter);
    });
    if (!this.#interpreter) this.#waitFor(borrowed);
  }

  /** Sends a command with the next call. */
  defer(write: Writer): void {
    if (!this.#closing) this.#deferred.push(write);
  }

  call<T>(write: Writer, read: Reader<T>): Awaitable<T> {
    if (this.#closing) throw this.#failure!;
    const writers = this.#deferred;
    this.#deferred = [];
    writers.push(write);
    const send = (): Awaitable<T> => {
      if (this.#failure) throw this.#failure;
      return this.#send(writers, read);
    };
    const result = this.#busy ? this.#busy.then(send) : send();
    if (!isPending(result)) return result;
    this.#waitFor(result);
    return new Promise<T>((resolve, reject) => {
      this.#unanswered.add(reject);
      void Promise.resolve(result)
        .then(resolve, reject)
        .then(() => this.#unanswered.delete(reject));
    });
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  #waitFor(work: PromiseLike<unknown>): void {
    const done = (): void => {
      if (this.#busy === busy) this.#busy = undefined;
    };
    const busy: Promise<void> = Promise.resolve(work).then(done, done);
    this.#busy = busy;
  }

  #send<T>(writers: readonly Writer[], read: Reader<T>): Awaitable<T> {
    const interpreter = this.#interpreter!;
    const request = (this.#request ??= { arrow: interpreter.arrow, commands: [], buffers: [] });
    for (const write of writers) {
      const command = write(request);
      if (command) request.commands.push(command);
    }
    this.#request = undefined;
    const reply = interpreter.call({ text: JSON.stringify(request.commands), buffers: request.buffers });
    return andThen(reply, ({ text, buffers }) => read(JSON.parse(text) as Answer, buffers));
  }

  async #close(): Promise<void> {
    this.#failure = new DOMException("The run's Python was closed", "AbortError");
    for (const reject of this.#unanswered) reject(this.#failure);
    this.#deferred = [];
    this.#request = undefined;
    const interpreter = this.#interpreter;
    if (!interpreter) return this.#pool.withdraw(this.#waiter);
    const reset = async (): Promise<void> => {
      const error = await this.#send([() => ["reset"]], (answer) => answer.error);
      if (error) throw new Error(error.message);
    };
    const isClean = (await succeeds(this.#busy, FINISH_MS)) && (await succeeds(reset(), RESET_MS));
    if (!isClean) await interpreter.stop();
    this.#pool.giveBack(interpreter);
  }
}

function succeeds(work: Promise<unknown> | undefined, milliseconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    const settle = (outcome: boolean) => () => (clearTimeout(timer), resolve(outcome));
    Promise.resolve(work).then(settle(true), settle(false));
  });
}
