// A job's questions, from the side of its runs.
import type { FoundQuestion, KeptQuestion, QuestionRecord } from "../steps/journal.ts";
import { all, execute, one, type Work } from "./database.ts";

export interface QuestionRow {
  readonly state: "open" | "answered" | "expired" | "withdrawn";
  readonly asked: number;
  readonly expires: number | null;
  readonly answer: string | null;
}

export function stateOf({ state, expires }: QuestionRow, now: number): QuestionRow["state"] {
  return state !== "answered" && expires !== null && expires <= now ? "expired" : state;
}

export function* ask(job: number, question: QuestionRecord, now: number): Work<KeptQuestion> {
  const { token, id, iteration = null, saved, timeout } = question;
  const known = yield* find(token);
  if (known) {
    const state = stateOf(known, now);
    return yield* change(token, known, state === "withdrawn" ? "open" : state, known.answer);
  }
  const expiresAt = timeout === undefined ? undefined : now + timeout;
  yield* execute(
    `insert into questions (token, job, name, iteration, state, asked, expires, saved)
     values ($1, $2, $3, $4, 'open', $5, $6, $7)`,
    token,
    job,
    JSON.stringify(id),
    iteration,
    now,
    expiresAt ?? null,
    saved,
  );
  return { askedAt: now, expiresAt, answer: undefined, isExpired: false };
}

export function* settle(token: string, answer: string | undefined, now: number): Work<KeptQuestion> {
  const known = yield* find(token);
  if (!known) throw new Error(`the journal has no question ${JSON.stringify(token)}`);
  const state = stateOf(known, now);
  if (state !== "open") return yield* change(token, known, state, known.answer);
  return yield* change(token, known, answer === undefined ? "expired" : "answered", answer ?? null);
}

/** Every question that the job has kept with this token or id. */
export function* findQuestions(job: number, name: string, now: number): Work<FoundQuestion[]> {
  const select = "select token, saved, state, asked, expires, answer from questions where job = $1";
  const rows = yield* all<QuestionRow & { token: string; saved: string }>(
    `${select} and token = $2 union all ${select} and name = $3`,
    job,
    isToken(name) ? name : "",
    JSON.stringify(name),
  );
  return rows.map(({ token, saved, ...row }) => {
    const state = stateOf(row, now);
    return { ...keptOf({ ...row, state }), token, saved, isWithdrawn: state === "withdrawn" };
  });
}

export function isToken(text: unknown): boolean {
  return typeof text === "string" && /^\w{1,100}$/.test(text);
}

function find(token: string): Work<QuestionRow | undefined> {
  return one("select state, asked, expires, answer from questions where token = $1", token);
}

function* change(
  token: string,
  known: QuestionRow,
  state: QuestionRow["state"],
  answer: string | null,
): Work<KeptQuestion> {
  if (state !== known.state)
    yield* execute("update questions set state = $2, answer = $3 where token = $1", token, state, answer);
  return keptOf({ ...known, state, answer });
}

export function keptOf({ state, asked, expires, answer }: QuestionRow): KeptQuestion {
  return {
    askedAt: asked,
    expiresAt: expires ?? undefined,
    answer: answer ?? undefined,
    isExpired: state === "expired",
  };
}

/** The answers from outside that came after the first `heard`. */
export function answersSince(
  job: number,
  heard: number,
): Work<{ token: string; answer: string; arrival: number }[]> {
  return all(
    "select token, answer, arrival from questions where job = $1 and arrival > $2 order by arrival",
    job,
    heard,
  );
}

/** Withdraws all other questions. Gives when there is more to do: now if one was answered meanwhile, or at an expiry. */
export function* leaveOpen(job: number, tokens: readonly string[], now: number): Work<number | null> {
  const waitedFor = new Set(tokens);
  let due = Infinity;
  const sql = "select token, expires from questions where job = $1 and state = 'open'";
  for (const { token, expires } of yield* all<{ token: string; expires: number | null }>(sql, job)) {
    if (waitedFor.delete(token)) due = Math.min(due, expires ?? Infinity);
    else yield* execute("update questions set state = 'withdrawn' where token = $1", token);
  }
  return waitedFor.size > 0 ? now : due === Infinity ? null : due;
}
