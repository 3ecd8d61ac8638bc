// A job as an activity's thread sees it. An activity is only a part of its run, so it does not end the job.
import type { JobTicket, SharedJob } from "../../journal/shared-job.ts";
import type { Calls } from "../../lanes/channel/calls.ts";
import type { Beginning, Ending, JobKeeper, OpenJob, Progress } from "../../steps/journal.ts";

export type JobMethod = keyof Omit<SharedJob, "name" | "ticket" | "run" | "spent" | "watch" | "end">;

export interface OfJob {
  useJob(method: JobMethod, values: readonly unknown[]): unknown;
}

type Remote<Name extends JobMethod> = (
  ...values: Parameters<SharedJob[Name]>
) => Promise<Awaited<ReturnType<SharedJob[Name]>>>;

const SHOW_MS = 500;

export class JobElsewhere implements JobKeeper, OpenJob {
  /** The journal itself holds the budget against what all workers have spent. */
  readonly spent = 0;
  readonly meetStep = this.#remote("meetStep");
  readonly take = this.#remote("take");
  readonly keep = this.#remote("keep");
  readonly spend = this.#remote("spend");
  readonly ask = this.#remote("ask");
  readonly settle = this.#remote("settle");
  readonly find = this.#remote("find");
  readonly count = this.#remote("count");
  readonly addDone = this.#remote("addDone");
  readonly takeTurn = this.#remote("takeTurn");
  readonly startTurn = this.#remote("startTurn");
  readonly endTurn = this.#remote("endTurn");
  onAnswer: Beginning["onAnswer"] | undefined;
  /** How the run on this thread ended. */
  ending: Ending | undefined;
  #progress: (() => Progress) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    readonly worker: Pick<Calls<OfJob>, "call">,
    readonly ticket: JobTicket,
    public run: string,
  ) {}

  async begin({ onAnswer }: Beginning): Promise<OpenJob> {
    this.onAnswer = onAnswer;
    return this;
  }

  async continue(run: string): Promise<boolean> {
    if (await this.#remote("continue")(run)) this.run = run;
    return this.run === run;
  }

  watch(progress: () => Progress): void {
    this.#progress = progress;
    this.#timer = setInterval(() => void this.show().catch(() => {}), SHOW_MS);
  }

  /** Tells the journal how far the run is, and gives the progress of all its parts. */
  show(): Promise<Progress> {
    return this.#remote("show")(this.#progress!());
  }

  async end(ending: Ending): Promise<void> {
    clearInterval(this.#timer);
    this.ending = ending;
  }

  #remote<Name extends JobMethod>(method: Name): Remote<Name> {
    return (...values) => this.worker.call("useJob", method, values) as ReturnType<Remote<Name>>;
  }
}
