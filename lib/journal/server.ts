// `serve`: runs the jobs of some flows, whichever process started them.
import { AsyncResource } from "node:async_hooks";
import * as v from "valibot";
import { type Execution, start } from "../execution/execution.ts";
import type { RunOptions } from "../run/options.ts";
import { check } from "../run/prepare.ts";
import type { Beginning, JobKeeper } from "../steps/journal.ts";
import { isRecord } from "../validation/is-record.ts";
import { messageOf } from "../validation/message-of.ts";
import { suggest } from "../validation/nearest.ts";
import type { Workflow } from "../workflow/workflow.ts";
import type { Database } from "./database.ts";
import { checkOptions, JobError } from "./errors.ts";
import { checkName, type JobRow } from "./job-row.ts";
import { type JobStart, restoreStart, saveStart } from "./job-start.ts";
import { type Listener, RunningJob } from "./running-job.ts";
import { dueJobs, handIn, takeUp } from "./served-jobs.ts";

/** Milliseconds between looks for jobs. */
const POLL = 200;
const WHOLE = "must be a whole number, 1 or more";

/** The others hold for every run. */
export interface ServeOptions extends Pick<RunOptions, "python" | "operators" | "directory" | "print"> {
  readonly flows: Readonly<Record<string, Workflow | { build(): Workflow }>>;
  /** How many jobs this server runs at once: 10 by default. */
  readonly concurrency?: number | undefined;
}

export interface Server {
  /** Settles once the job is in the journal, for this server or another to run. One that exists is run again. */
  start(flow: string, options: JobStart & { readonly job: string }): Promise<void>;
  /** Lets calls under way finish, and leaves its jobs for the next server. */
  stop(): Promise<void>;
}

const unchecked = (...names: string[]): v.ObjectEntries =>
  Object.fromEntries(names.map((name) => [name, v.unknown()]));

export async function startServer(
  database: Database,
  running: Set<RunningJob>,
  options: ServeOptions,
  journal: JobKeeper,
): Promise<Server> {
  const concurrency = v.pipe(v.number(WHOLE), v.integer(WHOLE), v.minValue(1, WHOLE));
  checkOptions(
    "serve",
    { concurrency, ...unchecked("flows", "python", "operators", "directory", "print") },
    options,
  );
  if (!isRecord(options.flows) || !Object.values(options.flows).every(isRecord))
    throw new JobError("invalid", `serve: "flows" must be an object from name to flow`);
  const server = new JobServer(database, running, { ...options, journal });
  await server.begin();
  return { start: (flow, given) => server.start(flow, given), stop: () => server.stop() };
}

class JobServer {
  readonly #database: Database;
  readonly #running: Set<RunningJob>;
  readonly #workflows: ReadonlyMap<string, Workflow>;
  readonly #concurrency: number;
  readonly #options: RunOptions;
  /** By job. */
  readonly #runs = new Map<string, { readonly execution: Execution; readonly ended: Promise<void> }>();
  #timer: NodeJS.Timeout | undefined;
  #looking: Promise<void> | undefined;
  #isStopped = false;
  #lastWarning: string | undefined;

  constructor(
    database: Database,
    running: Set<RunningJob>,
    { flows, concurrency = 10, ...options }: ServeOptions & RunOptions,
  ) {
    this.#database = database;
    this.#running = running;
    this.#workflows = new Map(
      Object.entries(flows).map(([name, flow]) => [name, "build" in flow ? flow.build() : flow]),
    );
    this.#concurrency = concurrency;
    this.#options = options;
  }

  /** Rejects if the journal is refused. */
  async begin(): Promise<void> {
    await this.#takeUpJobs();
    this.#timer = setInterval(this.#look, POLL);
  }

  async start(flow: string, given: JobStart & { readonly job: string }): Promise<void> {
    if (this.#isStopped) throw new JobError("conflict", "the server has been stopped");
    if (typeof flow !== "string") throw new JobError("invalid", "start takes the name of a flow, as text");
    const workflow = this.#workflows.get(flow);
    if (!workflow)
      throw new JobError(
        "unknown",
        `no flow ${JSON.stringify(flow)} is served${suggest(flow, this.#workflows.keys())}`,
      );
    checkOptions("start", unchecked("job", "parameters", "inputs", "budget"), given);
    const { job, ...jobStart } = given;
    checkName(job);
    await check(workflow, { ...this.#options, ...given });
    const saved = await saveStart(workflow, jobStart);
    await this.#database.write(() => handIn(this.#database, job, flow, saved, jobStart.budget));
    await this.#database.sync();
    await this.#looking;
    this.#look();
    await this.#looking;
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#timer);
    const stopAll = (): Promise<unknown> =>
      Promise.all([...this.#runs.values()].flatMap(({ execution, ended }) => [execution.stop(), ended]));
    // Again, for a job that is being taken up just now.
    await Promise.all([stopAll(), this.#looking?.then(stopAll)]);
  }

  /** In the context of `serve`, so that no job runs in that of the request which happened to start one. */
  readonly #look = AsyncResource.bind((): void => {
    this.#looking ??= this.#takeUpJobs()
      .catch((error: unknown) => this.#warn(error))
      .finally(() => (this.#looking = undefined));
  });

  async #takeUpJobs(): Promise<void> {
    const database = this.#database;
    const room = this.#concurrency - this.#runs.size;
    if (room === 0 || this.#isStopped) return;
    const [flows, own] = [[...this.#workflows.keys()], new Set(this.#runs.keys())];
    for (const due of await database.read(() => dueJobs(flows, own, room, database.now()))) {
      if (this.#isStopped) return;
      const taken = await database.write(() => takeUp(due, database.now()));
      if (taken) this.#run(taken.job, taken.saved);
    }
  }

  #run(row: JobRow, saved: string): void {
    // The job is claimed before its run can listen.
    let run: Beginning | undefined;
    const listener: Listener = {
      isServer: true,
      onCancel: () => execution.cancel(),
      onAnswer: (token, answer) => run?.onAnswer(token, answer),
      onLost: (error) => (run ? run.onLost(error) : execution.cancel()),
    };
    const jobStart = restoreStart(saved);
    const job = new RunningJob(this.#database, row, listener, this.#running);
    const begin = (beginning: Beginning): Promise<RunningJob> => {
      run = beginning;
      return Promise.resolve(job);
    };
    const workflow = this.#workflows.get(JSON.parse(row.flow!) as string)!;
    const execution = start(workflow, { ...this.#options, ...jobStart, journal: { begin }, job: row.name });
    const ended = execution.result
      // A run ends its job itself, unless it is refused or stopped before it has begun.
      .catch((error: Error) =>
        job.end(
          error.name === "AbortError"
            ? { status: "interrupted" }
            : { status: "failed", error: messageOf(error) },
        ),
      )
      .catch((error: unknown) => this.#warn(error))
      .then(() => {
        this.#runs.delete(row.name);
        this.#look();
      });
    this.#runs.set(row.name, { execution, ended });
  }

  /** Nobody waits for what a server does by itself. */
  #warn(error: unknown): void {
    const message = messageOf(error);
    if (message !== this.#lastWarning) process.emitWarning(message, "JournalWarning");
    this.#lastWarning = message;
  }
}
