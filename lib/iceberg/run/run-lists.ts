// The lists of a run that only grow: its warnings, its skipped iterations, and the answers that it has used.
import type { Warning } from "../../run/events.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import type { LoopFailure } from "../../run/tally.ts";
import type { Files } from "../files/files.ts";
import type { StoredTable } from "../table/stored-table.ts";
import { Records, type Tables } from "./records.ts";

export interface Lengths {
  readonly warnings: number;
  readonly answers: number;
  /** By Loop Start id. */
  readonly failures: readonly (readonly [string, number])[];
}

export class RunLists {
  readonly #run: StoredRun;
  readonly #warnings: Records;
  readonly #answers: Records;
  readonly #skipped: Records;
  /** A run may have warned before the stored warnings come back, so these are not counted. */
  readonly #storedWarnings = new Set<string>();
  readonly #storedFailures = new Map<string, number>();

  constructor(files: Files, run: StoredRun) {
    this.#run = run;
    this.#warnings = new Records(files, "warnings");
    this.#answers = new Records(files, "answers");
    this.#skipped = new Records(files, "skipped");
  }

  lengths(): Lengths {
    const { warnings, questions, tally } = this.#run;
    const failures = Array.from(tally.failures, ([loop, { length }]) => [loop, length] as const);
    return { warnings: warnings.size, answers: questions.saved.length, failures };
  }

  /** Each list up to its length. */
  async write(lengths: Lengths): Promise<StoredTable[]> {
    const { questions, tally } = this.#run;
    const warnings = [...this.#run.warnings.values()]
      .slice(0, lengths.warnings)
      .map((warning) => JSON.stringify(warning))
      .filter((text) => !this.#storedWarnings.has(text));
    for (const text of warnings) this.#storedWarnings.add(text);
    const skipped = lengths.failures.flatMap(([loop, length]) => {
      const added = tally.failures.get(loop)?.slice(this.#storedFailures.get(loop), length) ?? [];
      this.#storedFailures.set(loop, length);
      return added.map((failure) => JSON.stringify({ loop, ...failure }));
    });
    return [
      ...(await this.#warnings.append(warnings)),
      ...(await this.#answers.append(questions.saved.slice(this.#answers.length, lengths.answers))),
      ...(await this.#skipped.append(skipped)),
    ];
  }

  async restore(tables: Tables): Promise<void> {
    const { warn, questions, tally } = this.#run;
    for (const text of await this.#warnings.adopt(tables)) {
      this.#storedWarnings.add(text);
      warn(JSON.parse(text) as Warning);
    }
    questions.restore(await this.#answers.adopt(tables));
    for (const text of await this.#skipped.adopt(tables)) {
      const { loop, ...failure } = JSON.parse(text) as LoopFailure & { loop: string };
      tally.countFailure(loop, failure);
      this.#storedFailures.set(loop, tally.failures.get(loop)!.length);
    }
  }
}
