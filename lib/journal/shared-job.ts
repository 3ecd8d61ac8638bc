// One run of a job that many processes work on: a client claims it, and each piece of work joins it by its ticket.
import { randomUUID } from "node:crypto";
import type { Awaitable } from "../../actors/awaitable.ts";
import type { CallRecord, Progress, StepCounts, Taken, Ticket } from "../steps/journal.ts";
import type { Leaving } from "../steps/ledger.ts";
import { type Database, execute, one, type Work } from "./database.ts";
import { digestOf } from "./digest-of.ts";
import { keeping, take } from "./entries.ts";
import { JobError, refusal } from "./errors.ts";
import { WORKERS } from "./holder.ts";
import { claim, idleJob, type JobRow, progressIn } from "./job-row.ts";
import { LostError } from "./job-writer.ts";
import { type Listener, RunningJob } from "./running-job.ts";
import { dropOldTurns, endTurns, type Need, refundTurn, renewTurns, startTurn, takeTurn } from "./turns.ts";

/** It says nothing of where the journal is. */
export interface JobTicket {
  readonly name: string;
  /** Tells the job from one of the same name in another journal. */
  readonly mark: string;
  readonly turn: number;
  /** The run before, which a store may go on with. */
  readonly earlier: number;
  readonly budget?: number | undefined;
}

/** A piece of work. Once a later attempt at it has joined, an earlier one can write nothing. */
export interface Part {
  readonly name: string;
  readonly attempt: number;
}

const NO_CALLS: StepCounts = { made: 0, reused: 0, failed: 0, cost: 0 };
const DEAF: Listener = { onCancel() {}, onAnswer() {}, onLost() {} };
const quote = JSON.stringify;

export class SharedJobs {
  constructor(
    readonly database: Database,
    readonly running: Set<RunningJob>,
  ) {}

  /** Rejects if the journal cannot be reached. */
  async reach(): Promise<void> {
    await this.database.read(() => execute("select"));
  }

  async claim(name: string, budget: number | undefined, listener = DEAF): Promise<SharedJob> {
    const { database } = this;
    try {
      const job = await database.write(function* () {
        const job = yield* idleJob(database, name);
        yield* claim(job, budget, database.now());
        yield* execute("update jobs set holder = $2 where id = $1", job.id, WORKERS);
        yield* execute("delete from parts where job = $1", job.id);
        yield* dropOldTurns();
        return job;
      });
      const ticket = { name, mark: digestOf(job.salt), turn: job.turn + 1, earlier: job.run };
      return new SharedJob(this, job, { ...ticket, ...(Number.isFinite(budget) && { budget }) }, listener);
    } catch (error) {
      throw error instanceof JobError ? refusal(error.message) : error;
    }
  }

  /** Gives nothing if that run is over. */
  async join(ticket: JobTicket, listener = DEAF, part?: Part): Promise<SharedJob | undefined> {
    const { database } = this;
    const job = await database.write(function* () {
      const job = yield* one<JobRow>("select * from jobs where name = $1 for update", ticket.name);
      if (!job || digestOf(job.salt) !== ticket.mark) {
        throw refusal(
          `the job ${quote(ticket.name)} is in another journal; give the client and every worker the same --journal`,
        );
      }
      if (job.turn !== ticket.turn) return undefined;
      const sql = `insert into parts values ($1, $2, $3) on conflict (job, name)
        do update set attempt = greatest(parts.attempt, $3)`;
      if (part && part.attempt > 1) yield* execute(sql, job.id, part.name, part.attempt);
      return job;
    });
    if (!job) return undefined;
    const before = { ...job, turn: job.turn - 1, run: ticket.earlier };
    return new SharedJob(this, before, ticket, listener, part).goOnWith(job);
  }
}

export class SharedJob extends RunningJob {
  readonly #holder = randomUUID();

  constructor(
    { database, running }: SharedJobs,
    before: JobRow,
    readonly ticket: JobTicket,
    listener: Listener,
    part?: Part,
  ) {
    super(database, before, listener, running, part && (() => requireLatest(before.id, part)));
  }

  /** Another part may have continued an earlier run. */
  goOnWith({ run, started }: JobRow): this {
    this.current = { ...this.current, run, began: started! };
    return this;
  }

  override take(call: CallRecord): Awaitable<Taken> {
    const { current } = this;
    return this.writer.write(function* () {
      const taken = yield* take(current, call);
      if ("result" in taken) yield* count(current.job, call.step, { reused: 1 });
      return taken;
    });
  }

  override keep(ticket: Ticket, result: string, cost: number): Awaitable<void> {
    const { job } = this.current;
    const keep = keeping(job, ticket, result, this.database.now());
    const step = JSON.parse(String(ticket).split(" ").slice(2).join(" ")) as string;
    return this.writer.write(function* () {
      yield* keep();
      yield* count(job, step, { made: 1, cost });
    }, cost);
  }

  /** What `take` and `keep` do not count themselves. */
  count(step: string, counts: Partial<StepCounts>): Awaitable<void> {
    return this.writer.write(() => count(this.current.job, step, counts));
  }

  /** For iterations that were done apart from the run. Gives the progress of all parts together. */
  addDone(done: number, skipped: number): Awaitable<Progress> {
    return this.writer.write(() =>
      changeProgress(this.current.job, (all) => ({
        ...all,
        done: Math.min(all.done + done, all.total ?? Infinity),
        skipped: all.skipped + skipped,
      })),
    );
  }

  /** As the run sees it, which may not have met all that the parts have done. */
  show({ done, total, skipped }: Progress): Awaitable<Progress> {
    return this.writer.write(() =>
      changeProgress(this.current.job, (all) =>
        total === undefined || total === all.total
          ? { ...all, done: Math.max(all.done, done), skipped: Math.max(all.skipped, skipped) }
          : { ...all, total, done, skipped },
      ),
    );
  }

  /** Gives 0 if it is granted, or else the milliseconds to wait. The budget stops only a call. */
  takeTurn(number: number, needs: readonly Need[], isCall: boolean): Awaitable<number | "spent"> {
    const [{ job }, holder, budget] = [this.current, this.#holder, this.ticket.budget];
    return this.writer.write(function* () {
      if (isCall && budget !== undefined) {
        const { cost } = (yield* one<JobRow>("select cost from jobs where id = $1", job))!;
        if (rounded(cost) >= budget) return "spent";
      }
      return yield* takeTurn(holder, number, needs);
    });
  }

  startTurn(number: number): Awaitable<void> {
    return this.writer.write(() => startTurn(this.#holder, number));
  }

  endTurn(number: number, { unused, holdBack }: Pick<Leaving, "unused" | "holdBack">): Awaitable<void> {
    const holder = this.#holder;
    return this.writer.write(() =>
      unused ? refundTurn(holder, number) : endTurns(holder, number, holdBack),
    );
  }

  /** Also when it has been fenced off. A turn that cannot be given back runs out. */
  override async leave(): Promise<void> {
    await super.leave().catch(() => {});
    await Promise.allSettled([this.database.write(() => endTurns(this.#holder, null))]);
  }

  protected override letGo(): Promise<void> {
    return this.leave();
  }

  protected override *report(): Work<void> {
    yield* execute("update jobs set beat = $2 where id = $1", this.current.job, this.database.now());
    yield* renewTurns(this.#holder);
  }
}

function* requireLatest(job: number, { name, attempt }: Part): Work<void> {
  if (
    yield* one("select attempt from parts where job = $1 and name = $2 and attempt > $3", job, name, attempt)
  )
    throw new LostError("this work has been given to another worker");
}

function* changeProgress(job: number, change: (progress: Progress) => Progress): Work<Progress> {
  const changed = change(progressIn((yield* one<JobRow>("select progress from jobs where id = $1", job))!));
  yield* execute("update jobs set progress = $2 where id = $1", job, JSON.stringify(changed));
  return changed;
}

function* count(job: number, step: string, counts: Partial<StepCounts>): Work<void> {
  yield* changeProgress(job, (all) => ({
    ...all,
    steps: addSteps(all.steps, { [step]: { ...NO_CALLS, ...counts } }),
  }));
}

/** In the order of their names. */
export function addSteps(...parts: readonly (Progress["steps"] | undefined)[]): Progress["steps"] {
  const sums = new Map<string, StepCounts>();
  for (const [step, { made, reused, failed, cost }] of parts.flatMap((part) => Object.entries(part ?? {}))) {
    const sum = sums.get(step) ?? NO_CALLS;
    sums.set(step, {
      made: sum.made + made,
      reused: sum.reused + reused,
      failed: sum.failed + failed,
      cost: rounded(sum.cost + cost),
    });
  }
  return Object.fromEntries([...sums].toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

/** To 12 digits, as a run on one machine counts. */
function rounded(cost: number): number {
  return Number.isInteger(cost) ? cost : Number(cost.toPrecision(12));
}
