// What any process may do with a job.
import type { Table } from "apache-arrow";
import { restoreVariables } from "../snippets/javascript/saved-variables.ts";
import type { Progress } from "../steps/journal.ts";
import { rowsOf } from "../tables/row-reader.ts";
import type { Row } from "../tables/value.ts";
import { suggest } from "../validation/nearest.ts";
import { copyAnswers } from "./answers.ts";
import { all, type Database, execute, type Work } from "./database.ts";
import { copyEntries, forgetEntries, stepsOf } from "./entries.ts";
import { JobError } from "./errors.ts";
import {
  attachment,
  checkName,
  createJob,
  findJob,
  type JobRow,
  type JobStatus,
  lockJob,
  progressIn,
  refuseRunning,
  statusOf,
} from "./job-row.ts";
import { leaveOpen, type QuestionRow } from "./questions.ts";
import { ROWS_BYTES } from "./running-job.ts";

/** The counts are those of its last run. */
export interface Job extends Progress {
  readonly job: string;
  readonly status: JobStatus;
  /** What a waiting job waits for. `server` is for its turn. */
  readonly reason: NonNullable<JobRow["reason"]> | undefined;
  /** How many are open. */
  readonly questions: number;
  /** Over all its runs. */
  readonly cost: number;
  readonly budget: number | undefined;
  /** The name under which it is served. */
  readonly flow: string | undefined;
  readonly startedAt: Date | undefined;
  readonly endedAt: Date | undefined;
  readonly error: string | undefined;
}

export interface ForgetOptions {
  readonly step?: string | undefined;
  /** An iteration of the outermost loop, from 0. */
  readonly from?: number | undefined;
}

const quote = JSON.stringify;

export function* listJobs(
  which: { status?: JobStatus | undefined; job?: string | undefined },
  now: number,
): Work<Job[]> {
  const { status, job } = which;
  const select = `select *, (select cast(count(*) as integer) from questions
    where job = jobs.id and state = 'open' and (expires is null or expires > $1)) as questions from jobs`;
  const rows = yield* job !== undefined
    ? all<Counted>(`${select} where name = $2`, now, checkName(job))
    : status === undefined
      ? all<Counted>(`${select} order by id`, now)
      : all<Counted>(`${select} where status in ($2, 'running') order by id`, now, status);
  return rows.map((row) => jobOf(row, now)).filter((each) => each.status === (status ?? each.status));
}

type Counted = JobRow & { readonly questions: number };

function jobOf(row: Counted, now: number): Job {
  const { done, total, skipped, lastSkip, steps } = progressIn(row);
  return {
    job: row.name,
    status: statusOf(row, now),
    reason: row.reason ?? undefined,
    done,
    total,
    skipped,
    ...(lastSkip !== undefined && { lastSkip }),
    questions: row.questions,
    cost: row.cost,
    budget: row.budget ?? undefined,
    steps,
    flow: textOf(row.flow),
    startedAt: row.started === null ? undefined : new Date(row.started),
    endedAt: row.ended === null ? undefined : new Date(row.ended),
    error: textOf(row.error),
  };
}

function textOf(json: string | null): string | undefined {
  return json === null ? undefined : (JSON.parse(json) as string);
}

/** A run that has the job keeps its turn, so that it can still keep what it has paid for. */
export function* cancelJob(name: string, now: number): Work<void> {
  const { id, status } = yield* lockJob(name);
  if (status === "cancelled") return;
  if (status === "completed" || status === "failed")
    throw new JobError("conflict", `the job ${quote(name)} has ${status} already`);
  yield* leaveOpen(id, [], now);
  yield* execute(
    "update jobs set status = 'cancelled', reason = null, due = null, ended = $2 where id = $1",
    id,
    now,
  );
}

export function* resultOf(name: string): Work<Row[]> {
  const saved = yield* attachment((yield* findJob(name)).id, "result");
  if (saved === undefined) throw new JobError("conflict", `no run of the job ${quote(name)} has completed`);
  if (saved === "") {
    throw new JobError(
      "invalid",
      `the rows of the job ${quote(name)} take more than the ${ROWS_BYTES / 1e6} MB that a journal keeps; write them to a file`,
    );
  }
  return rowsOf((restoreVariables(saved)["rows"] as Table).batches);
}

export function* forget(
  name: string,
  { step, from }: ForgetOptions,
  now: number,
): Work<{ calls: number; questions: number }> {
  const { id, status, reason } = refuseRunning(yield* lockJob(name), now);
  const steps = yield* stepsOf(id);
  if (step !== undefined && !steps.includes(step))
    throw new JobError(
      "unknown",
      `the job ${quote(name)} has called no step ${quote(step)}${suggest(step, steps)}`,
    );
  const calls = yield* forgetEntries(id, step, from);
  const sql = "delete from questions where job = $1 and coalesce(iteration, -1) >= $2 returning state";
  const questions = step === undefined ? yield* all<QuestionRow>(sql, id, from ?? -1) : [];
  // No answer will come to make it due.
  if (reason === "answers" && questions.some(({ state }) => state === "open"))
    yield* execute("update jobs set due = $2 where id = $1", id, now);
  // A process that was only frozen loses the job here.
  if (status === "running")
    yield* execute("update jobs set status = 'interrupted', due = $2 where id = $1", id, now);
  yield* execute("update jobs set run = 0, turn = turn + 1 where id = $1", id);
  return { calls, questions: questions.length };
}

export function* fork(database: Database, name: string, newName: string): Work<void> {
  const { id, turn } = yield* lockJob(name);
  const copy = yield* createJob(database, newName);
  if (!copy) throw new JobError("conflict", `the journal has a job ${quote(newName)} already`);
  // Its runs must come after those that its entries name.
  yield* execute("update jobs set turn = $2 where id = $1", copy.id, turn);
  yield* copyEntries(id, copy.id);
  yield* copyAnswers(id, copy);
}

export function* remove(name: string, now: number): Work<void> {
  const { id } = refuseRunning(yield* lockJob(name), now);
  for (const table of ["entries", "steps", "questions", "attachments", "parts"])
    yield* execute(`delete from ${table} where job = $1`, id);
  yield* execute("delete from jobs where id = $1", id);
}
