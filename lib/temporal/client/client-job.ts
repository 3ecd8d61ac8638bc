// The client's part in a job: it claims it, keeps it alive while no worker is at work, and hears of a cancel.
// Without a journal, all of this does nothing.
import type { Listener } from "../../journal/running-job.ts";
import type { JobTicket, SharedJob } from "../../journal/shared-job.ts";
import { journalBook } from "../../run/questions/book.ts";
import { EarlierAnswers } from "../../run/questions/earlier-answers.ts";
import { keepAnswers } from "../../run/questions/given-answers.ts";
import type { TemporalRunOptions } from "../options.ts";

export class ClientJob {
  readonly #options: TemporalRunOptions;
  readonly #listener: Listener;
  #job: SharedJob | undefined;

  constructor(options: TemporalRunOptions, onCancel: () => void) {
    this.#options = options;
    // It is lost whenever a worker ends it.
    this.#listener = { onCancel, onAnswer() {}, onLost() {} };
  }

  isOf(ticket: JobTicket | undefined): boolean {
    const { job, budget = Infinity } = this.#options;
    return ticket?.name === job && (ticket?.budget ?? Infinity) === budget;
  }

  async claim(): Promise<JobTicket | undefined> {
    const { journal, job, budget } = this.#options;
    await this.#begin(await journal?.shared?.claim(job!, budget, this.#listener));
    return this.#job?.ticket;
  }

  async join(ticket: JobTicket | undefined): Promise<void> {
    await this.#begin(ticket && (await this.#options.journal?.shared?.join(ticket, this.#listener)));
  }

  /** Unless a worker has ended it. Gives the error back, which is the one to report whatever the journal does. */
  async endWith(error: Error, { isRefusal = false } = {}): Promise<Error> {
    const failed = { status: "failed", error: error.message, isRefusal } as const;
    await this.#job?.end(error.name === "AbortError" ? { status: "cancelled" } : failed).catch(() => {});
    return error;
  }

  async leave(): Promise<void> {
    await this.#job?.leave();
  }

  async #begin(job: SharedJob | undefined): Promise<void> {
    this.#job = job;
    if (job) await keepAnswers(this.#options.answers ?? {}, journalBook(job), new EarlierAnswers());
  }
}
