import * as v from "valibot";
import type { Answer, Question } from "../run/questions/question.ts";
import type { Beginning, JobKeeper, OpenJob } from "../steps/journal.ts";
import type { Row } from "../tables/value.ts";
import { answer, openQuestions } from "./answers.ts";
import type { Database, Work } from "./database.ts";
import { checkOptions, closedError, JobError, refusal } from "./errors.ts";
import { claim, idleJob, type JobStatus, STATUSES } from "./job-row.ts";
import { cancelJob, forget, type ForgetOptions, fork, type Job, listJobs, remove, resultOf } from "./jobs.ts";
import { PostgresDatabase } from "./postgres.ts";
import { RunningJob } from "./running-job.ts";
import type { ServeOptions, Server } from "./server.ts";
import { SharedJobs } from "./shared-job.ts";

const WHOLE = "must be a whole number, 0 or more";

/** Keeps jobs' finished calls and answers. Any process may use any of its methods. */
export class Journal implements JobKeeper {
  readonly #database: Database;
  /** Those that this process runs, which need not wait for a heartbeat to hear of an answer. */
  readonly #running = new Set<RunningJob>();
  readonly #servers = new Set<Promise<Server>>();
  #closed: Promise<void> | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  /** A run calls this when it is given the journal. */
  async begin(beginning: Beginning): Promise<OpenJob> {
    try {
      const database = this.#open();
      const job = await database.write(function* () {
        const job = yield* idleJob(database, beginning.job);
        yield* claim(job, beginning.budget, database.now());
        return job;
      });
      return new RunningJob(database, job, beginning, this.#running);
    } catch (error) {
      throw error instanceof JobError ? refusal(error.message) : error;
    }
  }

  /** For Temporal's clients and workers. Only a journal in Postgres has them. */
  get shared(): SharedJobs | undefined {
    if (!(this.#database instanceof PostgresDatabase)) return undefined;
    return new SharedJobs(this.#open(), this.#running);
  }

  /** In the order in which they were made. */
  async jobs(
    which: { readonly status?: JobStatus | undefined; readonly job?: string | undefined } = {},
  ): Promise<Job[]> {
    const status = v.picklist(STATUSES, `must be one of ${STATUSES.join(", ")}`);
    checkOptions("jobs", { status, job: v.unknown() }, which);
    const database = this.#open();
    if (database.isInMemory) await this.#tell();
    return database.read(() => listJobs(which, database.now()));
  }

  /** The open ones, oldest first. */
  async questions(job?: string): Promise<Question[]> {
    const database = this.#open();
    return database.read(() => openQuestions(job, database.now()));
  }

  async answer(token: string, given: Answer): Promise<void> {
    await this.#tell(await this.#change((now) => answer(token, given, now)));
  }

  /** No call of the job starts after this. */
  async cancel(job: string): Promise<void> {
    await this.#change((now) => cancelJob(job, now));
    await this.#tell(job);
  }

  /** The rows of the job's last completed run. */
  async result(job: string): Promise<{ rows: Row[] }> {
    return { rows: await this.#open().read(() => resultOf(job)) };
  }

  /** Drops results and, unless `step` is given, questions with their answers. Gives how many. */
  async forget(job: string, options: ForgetOptions = {}): Promise<{ calls: number; questions: number }> {
    const from = v.pipe(v.number(WHOLE), v.safeInteger(WHOLE), v.minValue(0, WHOLE));
    checkOptions("forget", { step: v.string("must be a step's name"), from }, options);
    const dropped = await this.#change((now) => forget(job, options, now));
    await this.#tell(job);
    return dropped;
  }

  /** A new job with the same results and answers, which has cost nothing yet. */
  fork(job: string, newJob: string): Promise<void> {
    return this.#change(() => fork(this.#database, job, newJob));
  }

  remove(job: string): Promise<void> {
    return this.#change((now) => remove(job, now));
  }

  /** Runs these flows' jobs: those that are started, interrupted or answered, in whichever process. */
  async serve(options: ServeOptions): Promise<Server> {
    const { startServer } = await import("./server.ts");
    const server = startServer(this.#open(), this.#running, options, this);
    this.#servers.add(server);
    return server;
  }

  /** Stops its servers first. Any other run that still uses it fails, and leaves its job interrupted. */
  close(): Promise<void> {
    return (this.#closed ??= this.#close());
  }

  async #close(): Promise<void> {
    await Promise.allSettled([...this.#servers].map(async (server) => (await server).stop()));
    const error = closedError(this.#database.name);
    await Promise.allSettled([...this.#running].map((job) => job.giveUp(error)));
    await this.#database.close();
  }

  #open(): Database {
    if (this.#closed) throw closedError(this.#database.name);
    return this.#database;
  }

  async #change<T>(work: (now: number) => Work<T>): Promise<T> {
    const database = this.#open();
    const result = await database.write(() => work(database.now()));
    await database.sync();
    return result;
  }

  async #tell(job?: string): Promise<void> {
    for (const running of this.#running) if (running.name === (job ?? running.name)) await running.beat();
  }
}
