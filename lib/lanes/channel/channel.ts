// All that a lane asks of its run or tells it, for a lane that is elsewhere. Only plain data crosses, in order.
import type { Awaitable } from "../../../actors/awaitable.ts";
import type { FileLedger } from "../../files/file-ledger.ts";
import type { Ledger } from "../../steps/ledger.ts";
import type { PackedStreamed } from "../packed-result.ts";
import type { OfListener } from "./events.ts";

/** The run's end. Questions and answers are saved variables. */
export interface OfRun extends Ledger, OfListener, Pick<FileLedger, "note"> {
  /** Gives `park`, or the answer. */
  ask(asking: string): Awaitable<string>;
  /** If it gives true, `wake` is called later with that number. */
  watch(askings: string, number: number): Awaitable<boolean>;
  /** Pauses the run, and settles when it goes on. */
  breakFor(reason: string): Promise<void>;
  /** For the readers who take an inner loop's iterations as they finish. */
  stream(streamed: PackedStreamed): void;
  print(text: string): void;
}

/** The lanes' end. */
export interface OfLanes {
  wake(number: number): void;
}
