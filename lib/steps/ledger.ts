// What a run decides about attempts and calls in one place, for all its lanes. Only plain data crosses it.
import type { Awaitable } from "../../actors/awaitable.ts";
import type { CallRecord, StepRecord, Taken, Ticket } from "./journal.ts";
import type { Share } from "./quota.ts";

/** A failure of any method ends the run. Whoever passes these on keeps their order. */
export interface Ledger {
  /** An entry's result, or else the key under which to make the call. */
  take(step: StepRecord, call: CallRecord): Awaitable<Taken>;
  /** Queues for one attempt. The budget stops a call, but not the attempt of an operator or a row. */
  enter(shares: readonly Share[], isCall: boolean): Awaitable<Turn>;
  /** For a turn that has to wait. */
  reach(turn: number): Promise<Verdict>;
  /** Its attempt starts now, however long ago the turn came. Leaving a turn that was used says so too. */
  begin(turn: number): void;
  /** Once for each turn, whether it came or not. */
  leave(turn: number, leaving: Leaving): Awaitable<void>;
  /** A call has had its last attempt. */
  countFailure(step: string): Awaitable<void>;
  /** No call starts any more. Settles once those under way have been kept. */
  halt(): Promise<void>;
}

/** The budget is `spent` only once no call is under way. */
export type Verdict = "go" | "spent";

export interface Turn {
  readonly number: number;
  readonly verdict: Verdict | "wait";
}

export interface Leaving {
  /** No attempt was made in it. */
  readonly unused?: boolean;
  /** The milliseconds for which the service wants no call. */
  readonly holdBack?: number;
  readonly step?: string;
  readonly cost?: number;
  /** Leaving settles once the journal has it. */
  readonly kept?: { readonly ticket: Ticket; readonly result: string };
}
