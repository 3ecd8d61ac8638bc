// The worker's end of one activity's channel: its part in the job, its events, and where it is.
import { Subject } from "rxjs";
import type { Files } from "../../iceberg/files/files.ts";
import { ownerPath } from "../../iceberg/layout.ts";
import type { Listener } from "../../journal/running-job.ts";
import type { Part, SharedJob, SharedJobs } from "../../journal/shared-job.ts";
import { type PackedEvent, unpackEvent } from "../../lanes/channel/events.ts";
import { type SpanIds, spanIds } from "../../lanes/channel/spans.ts";
import type { RunEvent } from "../../run/events.ts";
import { printToStandardError } from "../../run/hosts.ts";
import { limits } from "../../validation/limits.ts";
import { EventWriter, isForClient } from "../event-files.ts";
import { errorOf, faultOf } from "../fault.ts";
import { REPORT } from "../layout.ts";
import type { Served } from "../modules.ts";
import type { WorkerOptions } from "../options.ts";
import type { Fault, Position } from "../protocol.ts";
import { readRecord } from "../records.ts";
import type { Report } from "../report.ts";
import type { ActivityThreads, Performance } from "./activity-threads.ts";
import type { Assignment, OfWorker, Outcome } from "./channel.ts";
import type { JobMethod } from "./job-elsewhere.ts";
import { storeOf } from "./store-files.ts";

export interface Serving extends Pick<WorkerOptions, "s3" | "print" | "onActivity"> {
  readonly threads: ActivityThreads;
  readonly served: Served;
  readonly jobs: SharedJobs | undefined;
}

export class ServedActivity implements OfWorker {
  readonly print: OfWorker["print"];
  readonly #assignment: Assignment;
  readonly #serving: Serving;
  readonly #events = new Subject<RunEvent>();
  readonly #forClient = new EventWriter(() => this.#files());
  readonly #iterations = new Float64Array(new SharedArrayBuffer(8 * limits.nestingDepth));
  /** Its reason is the fault for which the journal has stopped the activity. */
  readonly #stopping = new AbortController();
  readonly #listener: Listener = {
    onCancel: () => this.#stopping.abort({ isCancelled: true } satisfies Fault),
    onLost: (error) => this.#stopping.abort(faultOf(error)),
    onAnswer: (token, answer) => this.#performance?.calls.send("answer", token, answer),
  };
  #loops: readonly string[] = [];
  #owner: string | undefined;
  #job: SharedJob | undefined;
  #performance: Performance | undefined;

  constructor(
    assignment: Assignment,
    serving: Serving,
    readonly committed: () => void,
  ) {
    this.#assignment = assignment;
    this.#serving = serving;
    this.print = serving.print ?? printToStandardError;
  }

  get position(): Position {
    return this.#loops.map((loop, depth) => ({ loop, iteration: this.#iterations[depth] ?? 0 }));
  }

  async perform(part: Part, rank: number, cancelled: AbortSignal): Promise<Outcome> {
    const stopped = this.#stopping.signal;
    let outcome = await this.#perform(part, rank, AbortSignal.any([cancelled, stopped])).catch(
      (error: unknown) => this.#afterDeath(error),
    );
    if (outcome.type === "failed" && stopped.aborted) outcome = failed(stopped.reason as Fault);
    await Promise.all([this.#job?.leave(), this.#forClient.flush()]);
    if (outcome.type === "done") this.#events.next({ type: "completed" });
    else if (cancelled.aborted) this.#events.next({ type: "cancelled" });
    else this.#events.next({ type: "failed", error: errorOf(outcome.fault) });
    this.#events.complete();
    return outcome;
  }

  tell(packed: PackedEvent): SpanIds | undefined {
    const event = unpackEvent(packed);
    if (isForClient(event)) this.#forClient.add(packed);
    this.#events.next(event);
    return spanIds.get(event);
  }

  enterLoops(loops: readonly string[]): void {
    this.#loops = loops;
  }

  owning(owner: string): void {
    this.#owner = owner;
  }

  useJob(method: JobMethod, values: readonly unknown[]): unknown {
    return (this.#job![method] as (...values: readonly unknown[]) => unknown)(...values);
  }

  endJob(how: Parameters<OfWorker["endJob"]>[0]): Promise<void> {
    return this.#job!.end("rows" in how ? { status: "completed", rows: () => how.rows } : how);
  }

  async #perform(part: Part, rank: number, signal: AbortSignal): Promise<Outcome> {
    const { threads, served, jobs, s3, onActivity } = this.#serving;
    const { job: ticket } = this.#assignment.submission;
    onActivity?.({ events$: this.#events.asObservable() });
    if (ticket) {
      const job = `the job ${JSON.stringify(ticket.name)}`;
      if (!jobs) return refused(`a worker has no journal for ${job}; start each with --journal`);
      this.#job = await jobs.join(ticket, this.#listener, part);
      if (!this.#job) {
        if (await this.#hasEnded()) return { type: "done", value: null };
        return refused(`${job} has been taken from this run by another`);
      }
    }
    const own = { run: this.#job?.run, isObserved: this.#events.observed, iterations: this.#iterations };
    this.#performance = threads.perform({ ...this.#assignment, ...own, s3, served, rank }, signal, this);
    return this.#performance.outcome;
  }

  /** Whether an earlier attempt has ended the job, and was lost before it could say so. */
  async #hasEnded(): Promise<boolean> {
    const { type, submission } = this.#assignment;
    const report = type === "advance" ? await readRecord<Report>(await this.#files(), REPORT) : undefined;
    return report?.submission === submission.id && Boolean(report.variables ?? report.waiting);
  }

  async #afterDeath(error: unknown): Promise<Outcome> {
    const owner = this.#owner;
    // This process lives on, so the store would take its dead thread for a living owner.
    if (owner) await Promise.allSettled([this.#files().then((files) => files.remove(ownerPath(owner)))]);
    return failed(faultOf(error));
  }

  #files(): Promise<Files> {
    return storeOf(this.#assignment.submission, this.#serving.s3);
  }
}

function failed(fault: Fault): Outcome {
  return { type: "failed", fault, outage: false };
}

function refused(message: string): Outcome {
  return failed({ problems: [{ message }] });
}
