// `serve`: runs the jobs of some flows, whichever process started them.
import { AsyncResource } from "node:async_hooks";
import * as v from "valibot";
import { type Execution, start } from "../execution/execution.ts";
import type { RunOptions } from "../run/options.ts";
import { check } from "../run/prepare.ts";
import { pool } from "../snippets/python/pool.ts";
import type { Beginning, JobKeeper } from "../steps/journal.ts";
import { isRecord } from "../validation/is-record.ts";
import { messageOf } from "../validation/message-of.ts";
import { suggest } from "../validation/nearest.ts";
import type { Workflow } from "../workflow/workflow.ts";
import type { Database } from "./database.ts";
import { checkOptions, JobError } from "./errors.ts";
import { checkName, type JobRow } from "./job-row.ts";
import { type JobStart, restoreStart, saveStart } from "./job-start.ts";
import { LostError } from "./job-writer.ts";
import type { Listener, RunningJob } from "./running-job.ts";
import { ServedJob } from "./served-job.ts";
import { dueJobs, handIn, takeUp } from "./served-jobs.ts";

/** Milliseconds between looks for jobs. */
const POLL = 200;
const WHOLE = "must be a whole number, 1 or more";

type Flow = Workflow | { build(): Workflow };
type WithOptions<F> = { readonly flow: F } & Pick<RunOptions, "module" | "threads">;

/** The others hold for every run. */
export interface ServeOptions extends Pick<RunOptions, "python" | "operators" | "directory" | "print"> {
  readonly flows: Readonly<Record<string, Flow | WithOptions<Flow>>>;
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

function withOptions([name, given]: [string, Flow | WithOptions<Flow>]): [string, WithOptions<Workflow>] {
  const { flow, ...options } = "flow" in given ? given : { flow: given };
  const place = `serve: the flow ${JSON.stringify(name)}`;
  checkOptions(place, unchecked("module", "threads"), options);
  if (!isRecord(flow)) throw new JobError("invalid", `${place}: "flow" must be a flow or a workflow`);
  return [name, { ...options, flow: "build" in flow ? flow.build() : flow }];
}

interface Served {
  readonly job: ServedJob;
  readonly execution: Execution;
  readonly ended: Promise<void>;
}

class JobServer {
  readonly #database: Database;
  readonly #running: Set<RunningJob>;
  readonly #flows: ReadonlyMap<string, WithOptions<Workflow>>;
  readonly #concurrency: number;
  readonly #options: RunOptions;
  /** By job. */
  readonly #runs = new Map<string, Served>();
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
    this.#flows = new Map(Object.entries(flows).map(withOptions));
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
    if (!this.#flows.has(flow))
      throw new JobError(
        "unknown",
        `no flow ${JSON.stringify(flow)} is served${suggest(flow, this.#flows.keys())}`,
      );
    checkOptions("start", unchecked("job", "parameters", "inputs", "budget"), given);
    const { job, ...jobStart } = given;
    checkName(job);
    const { flow: workflow, ...own } = this.#flows.get(flow)!;
    await check(workflow, { ...this.#options, ...own, ...given });
    const saved = await saveStart(workflow, jobStart);
    await this.#database.write(() => handIn(this.#database, job, flow, saved, jobStart.budget));
    await this.#database.sync();
    this.#runs.get(job)?.job.dismiss();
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
    const staying = [...this.#runs.values()].flatMap(({ job }) => (job.isStaying ? job : []));
    if (room + staying.length === 0 || this.#isStopped) return;
    const [flows, own] = [[...this.#flows.keys()], new Set(this.#runs.keys())];
    const all = await database.read(() => dueJobs(flows, own, room + staying.length, database.now()));
    // A run that only stays gives way to one that needs its place or its interpreter.
    for (const job of pool.isShort ? staying : staying.slice(0, Math.max(0, all.length - room)))
      job.dismiss();
    for (const due of all.slice(0, room)) {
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
      onLost: (error) => (run ? run.onLost(error) : void execution.stop()),
    };
    const jobStart = restoreStart(saved);
    const job = new ServedJob(this.#database, row, listener, this.#running);
    const begin = (beginning: Beginning): Promise<RunningJob> => {
      run = beginning;
      return Promise.resolve(job);
    };
    const { flow, ...own } = this.#flows.get(JSON.parse(row.flow!) as string)!;
    const execution = start(flow, {
      ...this.#options,
      ...own,
      ...jobStart,
      journal: { begin },
      job: row.name,
    });
    const ended = execution.result
      // A run ends its job itself, unless it is refused or stopped before it has begun.
      .catch((error: Error) =>
        job.end(
          error.name === "AbortError"
            ? { status: "interrupted" }
            : { status: "failed", error: messageOf(error) },
        ),
      )
      .catch((error: unknown) => error instanceof LostError || this.#warn(error))
      .then(() => {
        this.#runs.delete(row.name);
        this.#look();
      });
    this.#runs.set(row.name, { job, execution, ended });
  }

  /** Nobody waits for what a server does by itself. */
  #warn(error: unknown): void {
    const message = messageOf(error);
    if (message !== this.#lastWarning) process.emitWarning(message, "JournalWarning");
    this.#lastWarning = message;
  }
}
