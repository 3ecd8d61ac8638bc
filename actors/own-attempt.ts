import type { Deadline } from "./deadline.ts";
import type { ErrandAttempt, Errands, Failure } from "./operator.ts";

/** One attempt of an errand. Most use neither a signal nor errands, so both are made when they are asked for. */
export class OwnAttempt<Sent extends Errands & { abandon(cause: unknown): void }> implements ErrandAttempt {
  readonly number: number;
  readonly lastError: unknown;
  readonly suspendTimeout: (() => () => void) | undefined;
  sent: Sent | undefined;
  readonly #makeErrands: () => Sent;
  #controller: AbortController | undefined;
  #aborted: { readonly cause: unknown } | undefined;

  constructor(last: Failure | undefined, deadline: Deadline | undefined, makeErrands: () => Sent) {
    this.number = (last?.attempts ?? 0) + 1;
    this.lastError = last?.cause;
    this.suspendTimeout = deadline?.suspend;
    this.#makeErrands = makeErrands;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#aborted) this.#controller.abort(this.#aborted.cause);
    return this.#controller.signal;
  }

  get errands(): Errands {
    return (this.sent ??= this.#makeErrands());
  }

  abort(cause: unknown): void {
    this.#aborted = { cause };
    this.sent?.abandon(cause);
    this.#controller?.abort(cause);
  }
}
