// Sees one worker's calls to its operator: when each begins and ends, and the rows that go in and come out.
import type { RecordBatch } from "apache-arrow";
import { type Awaitable, isPending } from "../../../actors/awaitable.ts";
import type { Batches } from "../../../actors/operator.ts";
import type { Role } from "../../../actors/schedule.ts";
import { interceptRole, type OperatorCall } from "../../run/intercept.ts";
import { describeBatches } from "./describe-rows.ts";
import type { ThrewRecord } from "./records.ts";
import type { Stopwatch } from "./stopwatch.ts";

/** A role is wrapped before its worker is known, so these are given later. */
export interface CallListener {
  called(): void;
  /** The call has kept the thread for so long, before it first waited for anything. */
  kept(ms: number): void;
  returned(ms: number): void;
  threw(cause: unknown): void;
  /** Loop End has ended an iteration. */
  advanced(held: boolean | undefined): void;
  /** Rows are seen as they are sent or stored. This takes those that nothing reads, which are neither. */
  readonly emitted: ((batch: RecordBatch) => void) | undefined;
}

export class CallWatch {
  readonly role: Role;
  listener: CallListener | undefined;
  readonly #clock: Stopwatch;
  /** The call that has not returned. */
  #open: { since: number } | undefined;
  #batch: RecordBatch | undefined;
  #rowsBefore = 0;

  constructor(role: Role, clock: Stopwatch) {
    this.#clock = clock;
    this.role = interceptRole(
      role,
      (call, work) => this.#perform(call, work),
      (batches) => this.#pass(batches),
    );
  }

  /** The worker no longer waits for the call, which threw or was given up. */
  end(call = this.#open): void {
    if (!call || call !== this.#open) return;
    this.#open = undefined;
    this.listener?.returned(this.#clock.since(call.since));
  }

  /** A row of the latest batch, counted from the input's row `first`. */
  rowAt(row: number, first = this.#rowsBefore): ThrewRecord["row"] {
    const position = first + row - this.#rowsBefore;
    if (!this.#batch || position < 0 || position >= this.#batch.numRows) return undefined;
    const preview = describeBatches([this.#batch.slice(position, position + 1)]);
    return { index: this.#rowsBefore + position, preview };
  }

  #begin(): { since: number } {
    this.listener?.called();
    // Afterwards, since writing the trace is no time of the operator's.
    return (this.#open = { since: this.#clock.now() });
  }

  #perform<T>({ call, batch }: OperatorCall, work: () => Awaitable<T>): Awaitable<T> {
    this.#rowsBefore = call === "open" ? 0 : this.#rowsBefore + (this.#batch?.numRows ?? 0);
    this.#batch = batch;
    const begun = this.#begin();
    const returned = (value: T): void => {
      this.end(begun);
      if (this.role.kind === "loopEnd") this.listener?.advanced((value as { held?: boolean }).held);
    };
    // The answer itself is handed on: a promise made from it would settle later, and change the run's order.
    try {
      const answer = this.#keeping(work);
      if (isPending(answer)) answer.then(returned, (cause) => this.#threw(begun, cause));
      else returned(answer);
      return answer;
    } catch (cause) {
      this.#threw(begun, cause);
      throw cause;
    }
  }

  #keeping<T>(work: () => T): T {
    const since = this.#clock.now();
    try {
      return work();
    } finally {
      this.listener?.kept(this.#clock.now() - since);
    }
  }

  #threw(call: { since: number }, cause: unknown): void {
    if (call !== this.#open) return;
    this.end(call);
    this.listener?.threw(cause);
  }

  /** Gives the same kind as it got, so that the worker waits and gives way at the same points. */
  #pass(batches: Batches): Batches {
    if (!Array.isArray(batches))
      return Symbol.iterator in batches ? this.#pull(batches) : this.#pullAsync(batches);
    for (const batch of batches as RecordBatch[]) this.listener?.emitted?.(batch);
    return batches;
  }

  *#pull(batches: Iterable<RecordBatch>): Generator<RecordBatch> {
    let begun = this.#begin();
    for (const batch of batches) {
      yield this.#pulled(batch, begun);
      begun = this.#begin();
    }
    this.end(begun);
  }

  async *#pullAsync(batches: AsyncIterable<RecordBatch>): AsyncGenerator<RecordBatch> {
    let begun = this.#begin();
    for await (const batch of batches) {
      yield this.#pulled(batch, begun);
      begun = this.#begin();
    }
    this.end(begun);
  }

  #pulled(batch: RecordBatch, begun: { since: number }): RecordBatch {
    if (begun === this.#open) this.listener?.emitted?.(batch);
    this.end(begun);
    return batch;
  }
}
