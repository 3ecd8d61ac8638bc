// A job that a server runs. When its run can only wait, the job is listed as waiting and anybody may take it. But the
// run stays a while, so that the next answer need not replay the whole job.
import type { Awaitable } from "../../actors/awaitable.ts";
import type { Ending, KeptQuestion } from "../steps/journal.ts";
import { FIRST_PICK } from "./answers.ts";
import { execute, one, type Work } from "./database.ts";
import type { News } from "./job-writer.ts";
import { leaveOpen } from "./questions.ts";
import { RunningJob } from "./running-job.ts";

/** A run stays so many times as long as it took to get there, so replays are a small share of the time. */
const STAY = { times: 100, most: 600_000 };

export class ServedJob extends RunningJob {
  readonly #began = performance.now();
  #patience: number | undefined;
  #stay: { readonly over: Promise<void>; readonly end: () => void } | undefined;
  #isDismissed = false;

  get isStaying(): boolean {
    return this.#stay !== undefined;
  }

  stay(open: () => readonly string[]): Promise<void> | undefined {
    if (this.#isDismissed) return undefined;
    if (this.#stay) return this.#stay.over;
    // That reads every question, so it is done only the first time, and when the run ends.
    const tokens = this.#patience === undefined ? open() : undefined;
    this.#patience ??= Math.min(STAY.times * (performance.now() - this.#began), STAY.most);
    const timer = setTimeout(() => this.dismiss(), this.#patience);
    let end!: () => void;
    const over = new Promise<void>((resolve) => (end = () => (clearTimeout(timer), resolve())));
    this.#stay = { over, end };
    const heard = this.answersHeard;
    void this.#tell(({ answers }) => this.#wait(tokens, answers > heard));
    return over;
  }

  /** Has a run that stays end as waiting. */
  dismiss(): void {
    if (!this.#stay) return;
    this.#isDismissed = true;
    this.#stay.end();
  }

  override settle(token: string, answer: string | undefined): Awaitable<KeptQuestion> {
    if (this.#stay) {
      this.#stay.end();
      this.#stay = undefined;
      const sql = `update jobs set status = 'running', reason = null, ended = null, due = null, beat = $2
        where id = $1 and status = 'waiting'`;
      void this.#tell(() => execute(sql, this.current.job, this.database.now()));
    }
    return super.settle(token, answer);
  }

  override async end(ending: Ending): Promise<void> {
    this.#stay?.end();
    // Whatever ends a run that only stays, its job goes on waiting.
    if (!this.#stay || ending.status === "waiting") return super.end(ending);
    const sql = "update jobs set holder = null where id = $1 and status = 'waiting'";
    await this.#tell(() => execute(sql, this.current.job));
    return this.leave();
  }

  /** A write that fails is not reported here: the run's next one meets the same cause. */
  async #tell(work: (news: News) => Work<void>): Promise<void> {
    try {
      await this.writer.write(work);
    } catch {
      this.dismiss();
    }
  }

  *#wait(open: readonly string[] | undefined, hasAnswer: boolean): Work<void> {
    const [{ job }, now] = [this.current, this.database.now()];
    if (open) yield* leaveOpen(job, open, now);
    const sql = "select min(expires) as expires from questions where job = $1 and state = 'open'";
    const due = hasAnswer ? now : (yield* one<{ expires: number | null }>(sql, job))!.expires;
    yield* this.report();
    yield* execute(
      `update jobs set status = 'waiting', reason = 'answers', ended = $2, due = $3, deaths = 0
       where id = $1 and status = 'running'`,
      job,
      now,
      due === null ? null : due + FIRST_PICK,
    );
  }
}
