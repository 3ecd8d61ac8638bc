// Where a snippet runs: what its calls and questions need, and how they are numbered.
import type { Attempt } from "../../../actors/operator.ts";
import type { Iteration } from "../loops/iteration.ts";
import type { Asker } from "../questions/asking.ts";
import type { Reporter } from "../reporter.ts";
import type { Watcher } from "../watcher.ts";
import type { TurnNeeds } from "./turn-gate.ts";

export interface SiteNeeds extends TurnNeeds {
  readonly reporter: Reporter;
  readonly watcher: Watcher;
  readonly questions: Asker;
  /** A snippet that asks may have to wait for a later run. */
  readonly hasJournal: boolean;
}

/** One attempt of an operator or of a row, or one run of a loop's own snippets. */
export class Site {
  /** One of its questions has no answer yet. */
  awaitsAnswer = false;
  #numbers: Map<string, number> | undefined;

  constructor(
    readonly needs: SiteNeeds,
    readonly operator: string,
    readonly state: Iteration | undefined,
    readonly attempt: Attempt & { readonly signal: AbortSignal },
    /** A loop's own snippets cannot be abandoned and run again, since they change its variables as they go. */
    readonly mayPark: boolean,
  ) {}

  /** From 0, for each row and kind. */
  nextNumber(kind: string, row: number | undefined): number {
    const key = `${kind} ${row}`;
    const number = this.#numbers?.get(key) ?? 0;
    (this.#numbers ??= new Map()).set(key, number + 1);
    return number;
  }

  /** A batch is through, and its rows do not come again. */
  forgetRows(): void {
    this.#numbers = undefined;
  }
}
