import type { DataType } from "apache-arrow";
import type { DateOrder } from "../../tables/casting/parse-date.ts";
import type { Stored } from "../build-data.ts";
import type { DayOrder } from "./day-order.ts";

export type Mark = "." | ",";

/** A short cut for the commonest spellings, which makes no string. Undefined leaves the value to the long way. */
type FromBytes<Result> = (bytes: Uint8Array, start: number, end: number) => Result | undefined;

/** How a column is read: its type, and what turns each value that is not null into it. */
export interface Reading<From = string> {
  readonly type: DataType;
  readonly parse: (value: From) => Stored;
  /** Of numbers. */
  readonly mark?: Mark;
  /** Only for a type that is stored as one number a cell. */
  readonly parseBytes?: FromBytes<number | bigint> | undefined;
}

/** A type that a column of text might have. It sees every value before any is read. */
export interface Candidate {
  /** As a message names one value: "a number". */
  readonly noun: string;
  readonly days?: DayOrder;
  /** Whether the text is such a value. */
  observe(text: string): boolean;
  readonly observeBytes?: FromBytes<boolean>;
  /** The reading that keeps all it has accepted, or else why there is none. `shown` is what other columns prove. */
  settle(shown?: DateOrder): Reading | string;
}
