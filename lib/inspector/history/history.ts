// All that is kept of a run, live or from a trace. Its chapters are compressed, and stay within a budget.
import type { IterationRecord, TracedActor, TraceRecord, WorkflowRecord } from "../trace/records.ts";
import type { Range, View } from "../protocol.ts";
import { Chapter } from "./chapter.ts";
import { applyRecord, copyMoment } from "./moment.ts";
import { Series } from "./series.ts";

/** A chapter starts with a whole moment, so a run with more actors has longer ones. */
const chapterLength = { least: 2000, perActor: 20 };
/** How a run began is worth keeping too: this share of the budget is never dropped. */
const SHARE_OF_THE_START = 0.25;
const MOST_WARNINGS = 100;

export class History {
  /** Goes up with every record. */
  revision = 0;
  workflow: WorkflowRecord | undefined;
  status: View["status"] = "running";
  failure: View["failure"];
  dropped: Range | undefined;
  readonly actors: TracedActor[] = [];
  readonly warnings: string[] = [];
  readonly nests = new Map<string, readonly string[]>();
  readonly series = new Map<string, Series>();
  readonly now = copyMoment();
  #open = new Chapter(1, this.now, this.nests);
  readonly chapters = [this.#open];
  readonly #budget: number;
  #bytes = 0;
  #chaptersOfTheStart = 0;
  #firstFailure: number | undefined;
  /** For each lane, the loop whose iterations it is dealt. */
  readonly #dealt = new Map<string, string>();

  constructor(budgetInBytes: number) {
    this.#budget = budgetInBytes;
  }

  get messages(): number {
    return this.#open.last;
  }

  add(record: TraceRecord): void {
    this.revision += 1;
    switch (record.type) {
      case "workflow":
        this.workflow = record;
        for (const { start, nest } of record.loops) this.nests.set(start, nest);
        return;
      case "actors":
        for (const actor of record.actors) this.actors.push(actor);
        return;
      case "status":
        this.status = record.status;
        this.failure = record.failure && { ...record.failure, message: this.#firstFailure ?? this.messages };
        return;
      case "warning":
        if (this.warnings.length === MOST_WARNINGS) return;
        this.warnings.push(
          record.operator === undefined ? record.message : `${record.operator}: ${record.message}`,
        );
        return;
      case "message":
        if (record.name === "failed") this.#firstFailure ??= record.number;
        if (this.#open.size >= chapterLength.least + chapterLength.perActor * this.actors.length)
          this.#turnOver();
        break;
      case "iteration":
        this.#plot(record);
    }
    this.#open.add(record);
    applyRecord(this.now, record);
  }

  #plot(record: IterationRecord): void {
    const { lane, loop, phase } = record;
    // A lane's first loop is one that the actors around the lane go through as well, and in order.
    if (lane !== "" && !this.#dealt.has(lane)) this.#dealt.set(lane, loop);
    if ((phase !== "jumped" && phase !== "exited") || this.#dealt.get(lane) === loop) return;
    let series = this.series.get(loop);
    if (!series) this.series.set(loop, (series = new Series()));
    series.add(record, this.messages);
  }

  #turnOver(): void {
    this.#open.seal();
    this.#bytes += this.#open.size;
    if (!this.dropped && this.#bytes <= this.#budget * SHARE_OF_THE_START) this.#chaptersOfTheStart += 1;
    while (this.#bytes > this.#budget) {
      const [oldest] = this.chapters.splice(this.#chaptersOfTheStart, 1);
      if (!oldest) break;
      this.#bytes -= oldest.size;
      this.dropped = { first: this.dropped?.first ?? oldest.first, last: oldest.last };
    }
    this.#open = new Chapter(this.messages + 1, this.now, this.nests);
    this.chapters.push(this.#open);
  }
}
