// All that is kept of a run, live or from a trace. Its chapters are compressed, and stay within a budget.
import type { View } from "../protocol.ts";
import { IterationTable } from "../summary/iteration-table.ts";
import { emptySummary, summarize } from "../summary/summary.ts";
import type { Gap, Line } from "../trace/gap.ts";
import type { StatusRecord, WorkflowRecord } from "../trace/records.ts";
import { Chapter } from "./chapter.ts";

/** A chapter starts with a whole moment, so a run with more actors or open questions has longer ones. */
const chapterLength = { least: 3000, perActor: 30 };
/** How a run began is worth keeping too: this share of the budget is never dropped. */
const SHARE_OF_THE_START = 0.25;

export class History {
  /** Goes up with every record. */
  revision = 0;
  workflow: WorkflowRecord | undefined;
  /** The latest, with its reason or failure. */
  status: StatusRecord | undefined;
  summary = emptySummary();
  readonly iterations = new IterationTable();
  readonly nests = new Map<string, readonly string[]>();
  #open = new Chapter(1, this.summary.now, this.nests);
  readonly chapters = [this.#open];
  readonly #budget: number;
  #bytes = 0;
  #chaptersOfTheStart = 0;
  #hasDropped = false;

  constructor(budgetInBytes: number) {
    this.#budget = budgetInBytes;
  }

  get messages(): number {
    return this.summary.messages;
  }

  get dropped(): View["dropped"] {
    if (!this.#hasDropped) return undefined;
    const [before, after] = [
      this.chapters[this.#chaptersOfTheStart - 1],
      this.chapters[this.#chaptersOfTheStart],
    ];
    return {
      first: (before?.last ?? 0) + 1,
      last: (after?.first ?? 1) - 1,
      from: before?.lastPlace,
      to: after?.firstPlace,
    };
  }

  /** The loops around an operator, outermost first. */
  nestOf(operator: string): readonly string[] {
    return this.nests.get(operator) ?? [];
  }

  add(record: Line): void {
    this.revision += 1;
    if (record.type === "gap") return this.#leap(record);
    if (record.type === "workflow") {
      this.workflow = record;
      for (const { operators, loops } of record.regions)
        for (const id of operators) this.nests.set(id, loops);
      return;
    }
    if (record.type === "status") this.status = record;
    const { actors, unanswered } = this.summary;
    const length = chapterLength.least + chapterLength.perActor * actors.length + unanswered;
    if (record.type === "message" && this.#open.size >= length) {
      this.#seal();
      this.#begin();
    }
    if (record.type === "arrived") {
      this.chapters.findLast(({ first }) => first <= record.number)?.arrived(record.number, this.messages);
    } else if (record.type === "iteration") this.iterations.put(record);
    else this.#open.add(record);
    // A lane on another thread has tasks, but no messages.
    if (record.type === "task") this.#open.touch(this.nestOf(record.operator), record.path);
    summarize(this.summary, record);
  }

  /** What is missing stays one stretch. */
  #leap({ summary, iterations }: Gap): void {
    this.iterations.forgetUnfinished();
    for (const each of iterations) this.iterations.put(each);
    this.#seal();
    while (this.#dropOne());
    this.#hasDropped = true;
    this.summary = summary;
    this.#begin();
  }

  #seal(): void {
    this.#open.seal();
    this.#bytes += this.#open.size;
    if (!this.#hasDropped && this.#bytes <= this.#budget * SHARE_OF_THE_START) this.#chaptersOfTheStart += 1;
    while (this.#bytes > this.#budget && this.#dropOne());
  }

  #dropOne(): boolean {
    const [oldest] = this.chapters.splice(this.#chaptersOfTheStart, 1);
    this.#bytes -= oldest?.size ?? 0;
    this.#hasDropped ||= oldest !== undefined;
    return oldest !== undefined;
  }

  #begin(): void {
    this.#open = new Chapter(this.messages + 1, this.summary.now, this.nests);
    this.chapters.push(this.#open);
  }
}
