import type { Beginning, JobKeeper, OpenJob } from "../steps/journal.ts";
import type { Database } from "./database.ts";
import { JobError, refusal } from "./errors.ts";
import { claim, createJob, lockJob, refuseRunning } from "./job-row.ts";
import { RunningJob } from "./running-job.ts";

export class Journal implements JobKeeper {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async begin(beginning: Beginning): Promise<OpenJob> {
    const database = this.#database;
    try {
      const job = await database.write(function* () {
        const job = (yield* createJob(database, beginning.job)) ?? (yield* lockJob(beginning.job));
        yield* claim(refuseRunning(job, database.now()), beginning.budget, database.now());
        return job;
      });
      return new RunningJob(database, job, beginning, () => {});
    } catch (error) {
      throw error instanceof JobError ? refusal(error.message) : error;
    }
  }

  async close(): Promise<void> {
    await this.#database.close();
  }
}
