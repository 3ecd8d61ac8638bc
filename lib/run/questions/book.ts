// Where a run's questions and answers are kept. All the rules about them are elsewhere.
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import type { AnswerColumns } from "../../operators/ask.ts";
import type { KeptQuestion, OpenJob } from "../../steps/journal.ts";
import type { Asking } from "./asking.ts";
import { recordOf, restoreShown } from "./kept.ts";

export interface Book extends Pick<OpenJob, "settle"> {
  /** Keeps a question unless its token is kept, and gives what is kept. */
  ask(token: string, asking: Asking): Awaitable<KeptQuestion>;
  /** Every question that was ever put under this token or id. */
  find(name: string): Awaitable<readonly Found[]>;
  /** Settles once a kill can lose nothing of the above. Absent if that is always so. */
  flush?(): Awaitable<void>;
}

export interface Found extends KeptQuestion {
  readonly token: string;
  readonly columns: AnswerColumns;
  /** The same for those that showed the same rows. */
  readonly shown: string;
  readonly isWithdrawn: boolean;
}

export function journalBook(job: OpenJob): Book {
  return {
    ask: (token, asking) => job.ask(recordOf(token, asking)),
    settle: (token, answer) => job.settle(token, answer),
    find: (name) =>
      andThen(job.find(name), (all) =>
        all.map(({ saved, ...kept }) => ({ ...kept, shown: saved, columns: restoreShown(saved).columns })),
      ),
  };
}

export function showOneSet(found: readonly Found[]): boolean {
  return found.every(({ shown }) => shown === found[0]!.shown);
}

export function isOpen({ answer, isExpired }: KeptQuestion): boolean {
  return answer === undefined && !isExpired;
}
