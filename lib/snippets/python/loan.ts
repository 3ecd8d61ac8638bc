// A run's hold on an interpreter: borrowed when there is work for it, and given back when another run asks.
import type { Awaitable } from "../../../actors/awaitable.ts";
import type { Borrower, Pool } from "./pool.ts";
import type { Interpreter, Launcher } from "./protocol.ts";

export class Loan {
  readonly #pool: Pool;
  readonly #borrower: Borrower;
  interpreter: Interpreter | undefined;
  #awaited: { resolve(): void; reject(error: unknown): void } | undefined;

  constructor(pool: Pool, launcher: Launcher, print: (text: string) => void, ask: Borrower["ask"]) {
    this.#pool = pool;
    this.#borrower = {
      launcher,
      ask,
      resolve: (interpreter) => {
        this.interpreter = interpreter;
        interpreter.print = print;
        this.#awaited?.resolve();
      },
      reject: (error) => this.#awaited?.reject(error),
    };
  }

  borrow(): Awaitable<void> {
    if (this.interpreter) return;
    return new Promise<void>((resolve, reject) => {
      this.#awaited = { resolve, reject };
      this.#pool.borrow(this.#borrower);
    });
  }

  /** Or stops waiting for one. */
  giveBack(): void {
    const { interpreter } = this;
    this.interpreter = undefined;
    if (interpreter) this.#pool.giveBack(interpreter);
    else this.#pool.withdraw(this.#borrower);
  }
}
