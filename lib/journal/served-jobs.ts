// The jobs that servers take up: how one is handed in, and how exactly one server gets it.
import { all, type Database, execute, one, type Work } from "./database.ts";
import { attach, attachment, claim, idleJob, type JobRow, statusOf } from "./job-row.ts";

/** A job is given up once so many of its processes have died in a row. */
const MOST_DEATHS = 5;
/** From so many on, it is kept apart from the others under suspicion, so that only the guilty one is given up. */
const SUSPECT = 2;

export function* handIn(
  database: Database,
  name: string,
  flow: string,
  saved: string,
  budget: number | undefined,
): Work<void> {
  const { id } = yield* idleJob(database, name);
  yield* attach(id, "start", saved);
  yield* execute(
    `update jobs set status = 'waiting', reason = 'server', error = null, ended = null, turn = turn + 1,
       flow = $2, due = $3, budget = $4 where id = $1`,
    id,
    JSON.stringify(flow),
    database.now(),
    Number.isFinite(budget) ? budget! : null,
  );
}

/** Up to `room` jobs to take up: first those whose process has died, then those that have been due longest. */
export function* dueJobs(
  flows: readonly string[],
  own: ReadonlySet<string>,
  room: number,
  now: number,
): Work<JobRow[]> {
  const names = flows.map((flow) => JSON.stringify(flow));
  const running = yield* all<JobRow>("select * from jobs where status = 'running' order by deaths desc, id");
  let hasSuspect = running.some(({ name, deaths }) => own.has(name) && deaths >= SUSPECT);
  const orphans = running.filter((job) => {
    if (own.has(job.name) || !names.includes(job.flow!) || statusOf(job, now) === "running") return false;
    if (job.deaths + 1 < SUSPECT) return true;
    return !hasSuspect && (hasSuspect = true);
  });
  const due: JobRow[] = [];
  const sql = "select * from jobs where flow = $1 and due <= $2 order by due limit $3";
  for (const name of names) due.push(...(yield* all<JobRow>(sql, name, now, room + own.size)));
  const waiting = due.filter(({ name }) => !own.has(name)).toSorted((a, b) => a.due! - b.due!);
  return [...orphans, ...waiting].slice(0, room);
}

/** Gives the job as it was and what it was started with, unless another server was first or it is given up. */
export function* takeUp({ id, turn }: JobRow, now: number): Work<{ job: JobRow; saved: string } | undefined> {
  const job = yield* one<JobRow>("select * from jobs where id = $1 and turn = $2 for update", id, turn);
  if (!job || (job.due === null && !(job.status === "running" && statusOf(job, now) === "interrupted")))
    return undefined;
  if (job.status === "running" && job.deaths + 1 >= MOST_DEATHS) {
    const error = `its process has died ${MOST_DEATHS} times in a row with no call kept between, so the job is given up`;
    yield* execute(
      "update jobs set status = 'failed', error = $2, ended = $3, turn = turn + 1 where id = $1",
      id,
      JSON.stringify(error),
      now,
    );
    return undefined;
  }
  yield* claim(job, job.budget ?? undefined, now);
  return { job, saved: (yield* attachment(id, "start"))! };
}
