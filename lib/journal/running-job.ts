// A job that this process has claimed, for one run.
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import { UnrecordedError } from "../execution/unrecorded-error.ts";
import type {
  Beginning,
  CallRecord,
  Ending,
  FoundQuestion,
  KeptQuestion,
  OpenJob,
  Progress,
  QuestionRecord,
  StepRecord,
  Taken,
  Ticket,
} from "../steps/journal.ts";
import { type Database, execute, type Work } from "./database.ts";
import { digestOf } from "./digest-of.ts";
import { keeping, meetStep, type RunOfJob, take } from "./entries.ts";
import { JobError } from "./errors.ts";
import { attach, type JobRow, putBack } from "./job-row.ts";
import { JobWriter, LostError, type News } from "./job-writer.ts";
import { answersSince, ask, findQuestions, leaveOpen, settle } from "./questions.ts";

/** Milliseconds between heartbeats, which also tell of progress and hear of answers. */
const BEAT = 500;
export const ROWS_BYTES = 16e6;

export interface Listener extends Pick<Beginning, "onCancel" | "onAnswer" | "onLost"> {
  /** Then a refusal fails the job. Put back as it was, it would be taken up again. */
  readonly isServer?: boolean;
}

export class RunningJob implements OpenJob {
  readonly name: string;
  readonly spent: number;
  protected readonly database: Database;
  protected readonly writer: JobWriter;
  protected current: RunOfJob;
  protected answersHeard: number;
  readonly #listener: Listener;
  readonly #running: Set<RunningJob>;
  readonly #before: JobRow;
  readonly #timer: NodeJS.Timeout | undefined;
  #progress: (() => Progress) | undefined;
  #beating: Promise<void> | undefined;
  #isCancelled = false;
  #ending: Promise<void> | undefined;
  #givenUpFor: Error | undefined;

  /** `job` is the row as it was before it was claimed. It is among `running` until it ends. */
  constructor(
    database: Database,
    job: JobRow,
    listener: Listener,
    running: Set<RunningJob>,
    fence?: () => Work<void>,
  ) {
    const turn = job.turn + 1;
    this.name = job.name;
    this.spent = job.cost;
    this.database = database;
    this.writer = new JobWriter(database, { ...job, turn }, (news) => this.#hear(news), fence);
    this.#listener = listener;
    this.#running = running.add(this);
    this.#before = job;
    this.current = { job: job.id, salt: job.salt, run: turn, began: database.now() };
    this.answersHeard = job.answers;
    if (database.isInMemory) return;
    this.#timer = setInterval(() => void (this.#beating ?? this.beat()), BEAT).unref();
  }

  get run(): string {
    return this.#nameOf(this.current.run);
  }

  continue(name: string): Awaitable<boolean> {
    const [{ job }, run] = [this.current, this.#before.run];
    if (name !== this.#nameOf(run)) return false;
    const written = this.writer.write(() => execute("update jobs set run = $2 where id = $1", job, run));
    return andThen(written, () => {
      this.current = { ...this.current, run };
      return true;
    });
  }

  meetStep(step: StepRecord): Awaitable<number> {
    return this.writer.write(() => meetStep(this.current.job, step));
  }

  take(call: CallRecord): Awaitable<Taken> {
    return this.writer.write(() => take(this.current, call));
  }

  keep(ticket: Ticket, result: string, cost: number): Awaitable<void> {
    return this.writer.write(keeping(this.current.job, ticket, result, this.database.now()), cost);
  }

  spend(cost: number): Awaitable<void> {
    return this.writer.write(() =>
      execute("update jobs set cost = cost + $2 where id = $1", this.current.job, cost),
    );
  }

  find(name: string): Awaitable<FoundQuestion[]> {
    return this.database.read(() => findQuestions(this.current.job, name, this.database.now()));
  }

  ask(question: QuestionRecord): Awaitable<KeptQuestion> {
    // The answer may come from another process, which nothing else here would wait for.
    this.#timer?.ref();
    return this.writer.write(() => ask(this.current.job, question, this.database.now()));
  }

  settle(token: string, answer: string | undefined): Awaitable<KeptQuestion> {
    return this.writer.write(() => settle(token, answer, this.database.now()));
  }

  watch(progress: () => Progress): void {
    this.#progress = progress;
  }

  end(ending: Ending): Promise<void> {
    if (this.#givenUpFor && ending.status === "completed")
      return Promise.reject(new UnrecordedError(this.name, this.#givenUpFor));
    return (this.#ending ??= this.#end(ending).finally(() => this.#running.delete(this)));
  }

  /** Stops taking part, and leaves the job as it is. */
  leave(): Promise<void> {
    clearInterval(this.#timer);
    this.#running.delete(this);
    return (this.#ending ??= Promise.resolve());
  }

  /** Ends it from the journal's side. */
  giveUp(error: Error): Promise<void> {
    const isOver = this.#ending !== undefined;
    const ended = this.letGo();
    if (!isOver) this.#listener.onLost((this.#givenUpFor = error));
    return ended;
  }

  /** Shows that the run is alive and how far it is, and passes on what others have told the journal. */
  beat(): Promise<void> {
    const beating = Promise.resolve(this.#beating)
      .then(() => (this.#ending ? undefined : this.#beat()))
      .catch((error: Error) => {
        clearInterval(this.#timer);
        if (!this.#ending) this.#listener.onLost(error);
      })
      .finally(() => {
        if (this.#beating === beating) this.#beating = undefined;
      });
    return (this.#beating = beating);
  }

  protected letGo(): Promise<void> {
    return this.end({ status: "interrupted" });
  }

  async #beat(): Promise<void> {
    const answers = await this.writer.write((news) => this.#exchange(news));
    for (const { token, answer, arrival } of answers) {
      this.answersHeard = arrival;
      if (!this.#ending) this.#listener.onAnswer(token, answer);
    }
  }

  *#exchange({ answers }: News): ReturnType<typeof answersSince> {
    yield* this.report();
    return answers > this.answersHeard ? yield* answersSince(this.current.job, this.answersHeard) : [];
  }

  protected report(): Work<void> {
    const progress = this.#progress ? JSON.stringify(this.#progress()) : null;
    const sql = "update jobs set beat = $2, progress = $3 where id = $1";
    return execute(sql, this.current.job, this.database.now(), progress);
  }

  #hear({ status }: News): void {
    if (status !== "cancelled" || this.#isCancelled || this.#ending) return;
    this.#isCancelled = true;
    this.#listener.onCancel();
  }

  async #end(ending: Ending): Promise<void> {
    clearInterval(this.#timer);
    try {
      const rows = ending.status === "completed" ? await ending.rows(ROWS_BYTES) : undefined;
      await this.writer.write((news) => this.#close(ending, rows, news));
      await this.database.sync();
    } catch (cause) {
      const isLost = cause instanceof LostError;
      const error = ending.status === "completed" && !isLost ? new UnrecordedError(this.name, cause) : cause;
      if (!isLost)
        this.#giveBack(
          error instanceof UnrecordedError ? { status: "failed", error: error.message } : ending,
        );
      // A run that has failed has told why, which may well be the same cause.
      if (ending.status !== "failed") throw error;
    }
  }

  /** While this process lives, nobody else would take the job, so it goes on trying to say that the run is over. */
  #giveBack(ending: Ending): void {
    const retry = async (): Promise<void> => {
      try {
        await this.writer.write((news) => this.#close(ending, undefined, news));
      } catch (error) {
        if (!(error instanceof LostError || error instanceof JobError))
          setTimeout(() => void retry(), 4 * BEAT).unref();
      }
    };
    void retry();
  }

  *#close(given: Ending, rows: string | undefined, news: News): Work<void> {
    const [{ job }, now] = [this.current, this.database.now()];
    const ending: Ending =
      news.status === "cancelled" && given.status !== "completed" ? { status: "cancelled" } : given;
    const { status } = ending;
    const mayGoBack = !this.#listener.isServer && this.#before.turn > 0 && this.#before.status !== "running";
    if (status === "failed" && ending.isRefusal && mayGoBack) return yield* putBack(this.#before, now);
    let due = status === "interrupted" ? now : null;
    if (status === "completed") yield* attach(job, "result", rows ?? "");
    if (status === "completed" || status === "cancelled") yield* leaveOpen(job, [], now);
    // A run that is out of budget may not have come as far as a question that somebody has been shown.
    if (status === "waiting" && ending.reason === "answers") due = yield* leaveOpen(job, ending.open, now);
    yield* this.report();
    yield* execute(
      `update jobs set status = $2, reason = $3, error = $4, ended = $5, due = $6, turn = turn + 1, holder = null
       where id = $1`,
      job,
      status,
      status === "waiting" ? ending.reason : null,
      status === "failed" ? JSON.stringify(ending.error) : null,
      now,
      due,
    );
  }

  #nameOf(run: number): string {
    return `${digestOf(this.current.salt)}.${run}`;
  }
}
