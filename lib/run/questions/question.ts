import type { Table } from "apache-arrow";
import type { StepCounts } from "../../steps/journal.ts";
import type { Shown } from "./asking.ts";

export type { Answer } from "./asking.ts";

export interface Question extends Shown {
  /** Names this question with these very rows. */
  readonly token: string;
  /** When it was first put, by whichever process. */
  readonly askedAt: Date;
  readonly expiresAt?: Date;
  /** With a journal. */
  readonly job?: string;
}

/** Lanes ask in the order in which they happen to get there. */
export function byIterations({ iterations: a }: Shown, { iterations: b }: Shown): number {
  const differences = a.map(({ iteration }, depth) => iteration - (b[depth]?.iteration ?? iteration));
  return differences.find(Boolean) ?? 0;
}

/** The run has done and kept all that it can without these answers, or without a larger budget. */
export class WaitingError extends Error {
  override readonly name = "WaitingError";

  constructor(
    readonly questions: readonly Question[],
    readonly reason: "answers" | "budget" = "answers",
    /** Each Loop End's finished rows so far, by its id. */
    readonly partial: Readonly<Record<string, Table>> = {},
    /** The calls of this run, as a result has them. */
    readonly steps: Readonly<Record<string, StepCounts>> = {},
  ) {
    super(
      reason === "budget"
        ? "the job has spent its budget; a run with a larger one goes on"
        : waitsFor(questions),
    );
    // Node prints an error's properties, and tables are long.
    Object.defineProperty(this, "partial", { enumerable: false });
  }
}

function waitsFor(questions: readonly Question[]): string {
  const shown = questions.slice(0, 5).map(({ id }) => JSON.stringify(id));
  const more = questions.length - shown.length;
  return `the run waits for an answer to ${shown.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}
