// The lists of a run that only grow: its warnings and its skipped iterations.
import type { Warning } from "../../run/events.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import type { LoopFailure } from "../../run/tally.ts";
import type { Files } from "../files/files.ts";
import type { StoredTable } from "../table/stored-table.ts";
import { Records, type Tables } from "./records.ts";

export interface Lengths {
  readonly warnings: number;
  /** By Loop Start id. */
  readonly failures: readonly (readonly [string, number])[];
}

export class RunLists {
  readonly #run: StoredRun;
  readonly #warnings: Records;
  readonly #skipped: Records;
  /** A run may have warned before the stored warnings come back, so these are not counted. */
  readonly #storedWarnings = new Set<string>();
  readonly #storedFailures = new Map<string, number>();

  constructor(files: Files, run: StoredRun) {
    this.#run = run;
    this.#warnings = new Records(files, "warnings");
    this.#skipped = new Records(files, "skipped");
  }

  lengths(): Lengths {
    const { warnings, tally } = this.#run;
    const failures = Array.from(tally.failures, ([loop, { length }]) => [loop, length] as const);
    return { warnings: warnings.size, failures };
  }

  /** Each list up to its length. */
  async write(lengths: Lengths): Promise<StoredTable[]> {
    const { tally } = this.#run;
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
    return [...(await this.#warnings.append(warnings)), ...(await this.#skipped.append(skipped))];
  }

  async restore(tables: Tables): Promise<void> {
    const { warn, tally } = this.#run;
    for (const text of await this.#warnings.adopt(tables)) {
      this.#storedWarnings.add(text);
      warn(JSON.parse(text) as Warning);
    }
    for (const text of await this.#skipped.adopt(tables)) {
      const { loop, ...failure } = JSON.parse(text) as LoopFailure & { loop: string };
      tally.countFailure(loop, failure);
      this.#storedFailures.set(loop, tally.failures.get(loop)!.length);
    }
  }
}
