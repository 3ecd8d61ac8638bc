// A job's row, and how the job changes hands. Every transaction on a job locks this row first.
import { randomUUID } from "node:crypto";
import type { Progress } from "../steps/journal.ts";
import { type Database, execute, one, type Work } from "./database.ts";
import { JobError } from "./errors.ts";
import { describeHolder, stillHolds, thisHolder } from "./holder.ts";

export const STATUSES = ["running", "waiting", "completed", "failed", "cancelled", "interrupted"] as const;
export type JobStatus = (typeof STATUSES)[number];

const LONGEST_NAME = 500;

/** See schema.ts. */
export interface JobRow {
  readonly id: number;
  readonly name: string;
  readonly salt: string;
  readonly status: JobStatus;
  readonly reason: "answers" | "budget" | "server" | null;
  readonly error: string | null;
  readonly turn: number;
  readonly run: number;
  readonly holder: string | null;
  readonly beat: number | null;
  readonly deaths: number;
  readonly answers: number;
  readonly cost: number;
  readonly budget: number | null;
  readonly progress: string | null;
  readonly started: number | null;
  readonly ended: number | null;
  readonly flow: string | null;
  readonly due: number | null;
}

export function statusOf({ status, holder, beat }: JobRow, now: number): JobStatus {
  return status === "running" && !stillHolds(holder!, now - beat!) ? "interrupted" : status;
}

export function progressIn({ progress }: JobRow): Progress {
  return progress === null
    ? { done: 0, total: undefined, skipped: 0, steps: {} }
    : (JSON.parse(progress) as Progress);
}

export function checkName(name: unknown): string {
  if (
    typeof name === "string" &&
    name !== "" &&
    name.length <= LONGEST_NAME &&
    !/[\0\p{Surrogate}]/u.test(name)
  )
    return name;
  throw new JobError("invalid", `a job's name is text of 1 to ${LONGEST_NAME} characters, without NUL`);
}

export function* findJob(name: string, lock = ""): Work<JobRow> {
  const job = yield* one<JobRow>(`select * from jobs where name = $1${lock}`, checkName(name));
  if (!job) throw new JobError("unknown", `the journal has no job ${JSON.stringify(name)}`);
  return job;
}

export function lockJob(name: string): Work<JobRow> {
  return findJob(name, " for update");
}

/** Gives nothing if there is such a job already. */
export function* createJob({ isInMemory }: Database, name: string): Work<JobRow | undefined> {
  const job = yield* one<JobRow>(
    "insert into jobs (name, salt, status) values ($1, $2, 'interrupted') on conflict (name) do nothing returning *",
    checkName(name),
    randomUUID(),
  );
  if (!job || !isInMemory) return job;
  // A simulation is to give the same keys each time.
  return yield* one<JobRow>(
    "update jobs set salt = $2 where id = $1 returning *",
    job.id,
    `${job.id} ${name}`,
  );
}

/** Locks the job, which is made if need be, unless it is running. */
export function* idleJob(database: Database, name: string): Work<JobRow> {
  const job = (yield* createJob(database, name)) ?? (yield* lockJob(name));
  return refuseRunning(job, database.now());
}

export function refuseRunning(job: JobRow, now: number): JobRow {
  if (statusOf(job, now) !== "running") return job;
  throw new JobError(
    "conflict",
    `the job ${JSON.stringify(job.name)} is running, in ${describeHolder(job.holder!)}`,
  );
}

/** Takes a job that is not running for a new run in this process, which fences off whichever had it. */
export function claim({ id, status, deaths }: JobRow, budget: number | undefined, now: number): Work<void> {
  return execute(
    `update jobs set status = 'running', turn = turn + 1, run = turn + 1, holder = $2, beat = $3, started = $3,
       deaths = $4, budget = $5, reason = null, error = null, ended = null, progress = null, due = null
     where id = $1`,
    id,
    thisHolder(),
    now,
    status === "running" ? deaths + 1 : 0,
    Number.isFinite(budget) ? budget! : null,
  );
}

/** Undoes `claim`. An answer that has come meanwhile has not made the job due. */
export function putBack(job: JobRow, now: number): Work<void> {
  const { id, status, reason, error, run, budget, progress, started, ended, due, answers } = job;
  return execute(
    `update jobs set status = $2, reason = $3, error = $4, run = $5, budget = $6, progress = $7, started = $8,
       ended = $9, due = case when answers > $10 and $3 = 'answers' then cast($11 as double precision) else $12 end,
       turn = turn + 1, holder = null
     where id = $1`,
    id,
    status,
    reason,
    error,
    run,
    budget,
    progress,
    started,
    ended,
    answers,
    now,
    due,
  );
}

export function attach(job: number, name: "start" | "result", saved: string): Work<void> {
  return execute(
    "insert into attachments values ($1, $2, $3) on conflict (job, name) do update set saved = $3",
    job,
    name,
    saved,
  );
}

export function* attachment(job: number, name: "start" | "result"): Work<string | undefined> {
  const sql = "select saved from attachments where job = $1 and name = $2";
  return (yield* one<{ saved: string }>(sql, job, name))?.saved;
}
