// Questions from the side of those who answer them.
import { questionOf, saveAnswer } from "../run/questions/kept.ts";
import type { Question } from "../run/questions/question.ts";
import { tokenIn } from "../run/questions/token.ts";
import { all, execute, one, type Work } from "./database.ts";
import { JobError } from "./errors.ts";
import { findJob, type JobRow, lockJob } from "./job-row.ts";
import { isToken, keptOf, type QuestionRow, stateOf } from "./questions.ts";

/** Milliseconds for which a waiting job lets answers gather, so that they share a run. */
const GATHERING = 100;
/** Milliseconds for which other servers leave a job to the run that has stayed for its answers. */
export const FIRST_PICK = 2000;

interface Listed extends QuestionRow {
  readonly token: string;
  readonly name: string;
  readonly saved: string;
  readonly job: string;
}

const SELECT = `select token, q.name, saved, state, asked, expires, answer, jobs.name as job
  from questions q join jobs on jobs.id = q.job`;
const OPEN = `${SELECT} where state = 'open' and (expires is null or expires > $1)`;

const closed = {
  answered: "has been answered already",
  expired: "has expired",
  withdrawn: "has been withdrawn, since its job no longer asks it",
};

export function* openQuestions(job: string | undefined, now: number): Work<Question[]> {
  const rows = yield* job === undefined
    ? all<Listed>(`${OPEN} order by q.id`, now)
    : all<Listed>(`${OPEN} and q.job = $2 order by q.id`, now, (yield* findJob(job)).id);
  return rows.map((row) => questionOf({ ...row, id: JSON.parse(row.name) as string }, keptOf(row), row.job));
}

/** Gives the job's name. */
export function* answer(token: string, given: unknown, now: number): Work<string> {
  const job = yield* lockJob((yield* findQuestion(token)).job);
  // Only under the lock is it sure to stay as it is.
  const question = yield* findQuestion(token);
  const about = `the question ${question.name} of the job ${JSON.stringify(job.name)}`;
  const state = stateOf(question, now);
  if (state !== "open") throw new JobError("conflict", `${about} ${closed[state]}`);
  let saved: string;
  try {
    saved = saveAnswer(question.saved, given);
  } catch (error) {
    throw new JobError("invalid", `${about}: ${(error as Error).message}`);
  }
  const arrival = job.answers + 1;
  yield* execute(
    "update questions set state = 'answered', answer = $2, arrival = $3 where token = $1",
    token,
    saved,
    arrival,
  );
  const wait = job.holder === null ? GATHERING : FIRST_PICK;
  const due = job.reason === "answers" ? Math.min(job.due ?? Infinity, now + wait) : job.due;
  yield* execute("update jobs set answers = $2, due = $3 where id = $1", job.id, arrival, due);
  return job.name;
}

function* findQuestion(token: string): Work<Listed> {
  const question = isToken(token) && (yield* one<Listed>(`${SELECT} where token = $1`, token));
  if (!question) throw new JobError("unknown", `no question has the token ${JSON.stringify(token)}`);
  return question;
}

/** Those that have been answered or have expired, under tokens of the other job. */
export function* copyAnswers(from: number, to: JobRow): Work<void> {
  const columns = "name, iteration, state, asked, expires, answer, saved";
  const sql = "select token from questions where job = $1 and state in ('answered', 'expired')";
  for (const { token } of yield* all<{ token: string }>(sql, from)) {
    yield* execute(
      `insert into questions (token, job, ${columns}) select $2, $3, ${columns} from questions where token = $1`,
      token,
      tokenIn(to.name, token),
      to.id,
    );
  }
}
