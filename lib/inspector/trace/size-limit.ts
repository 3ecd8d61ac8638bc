// Keeps a trace within its limit. How a run began and how it ends are what people look at, so the middle goes.
import { IterationTable } from "../summary/iteration-table.ts";
import { emptySummary, summarize } from "../summary/summary.ts";
import type { TraceRecord } from "./records.ts";
import type { TextFile } from "./text-file.ts";

export const DEFAULT_MEGABYTES = 100;

/** In parts of the limit: the trace can be cut after each, and keeps two at its start and at least two at its end. */
const parts = { all: 8, start: 2, end: 2 };
/** A gap's iterations take one part, and stay well within the longest line that is read. */
const MOST_BYTES_OF_ITERATIONS = 32e6;
const MOST_QUESTIONS = 50;

interface Cut {
  /** Its place in the file, and how many bytes of text lie before it. */
  readonly mark: number;
  readonly bytes: number;
  /** Of all before it, as JSON. */
  readonly summary: string;
}

export class SizeLimit {
  readonly #limit: number;
  readonly #summary = emptySummary();
  readonly #iterations = new IterationTable();
  #cuts: Cut[] = [];
  #bytes: number;

  constructor(megabytes: number, header: string) {
    if (typeof megabytes !== "number" || !(megabytes >= 1)) {
      throw new RangeError(`"traceMegabytes" must be a number of at least 1, not ${String(megabytes)}`);
    }
    this.#limit = megabytes * 1e6;
    this.#bytes = Buffer.byteLength(header);
  }

  /** Makes room for a record's line. `flushed` gives the file, with every earlier line in it. */
  admit(record: TraceRecord, line: string, flushed: () => TextFile): void {
    const length = Buffer.byteLength(line);
    const sinceCut = this.#bytes - (this.#cuts.at(-1)?.bytes ?? 0);
    if (record.type === "message" && sinceCut >= this.#limit / parts.all) {
      this.#cuts.push({ mark: flushed().mark(), bytes: this.#bytes, summary: this.#summaryAsJson() });
    }
    if (this.#bytes + length > this.#limit) this.#dropTheMiddle(flushed);
    this.#bytes += length;
    summarize(this.#summary, record);
    if (record.type === "iteration") this.#iterations.put(record);
  }

  #summaryAsJson(): string {
    const questions = Object.entries(this.#summary.questions).slice(0, MOST_QUESTIONS);
    return JSON.stringify({ ...this.#summary, questions: Object.fromEntries(questions) });
  }

  #dropTheMiddle(flushed: () => TextFile): void {
    const [start, rest] = [this.#cuts.slice(0, parts.start), this.#cuts.slice(parts.start)];
    const [from, to] = [start.at(-1), rest.at(-1 - parts.end) ?? rest[0]];
    if (!from || !to) return;
    const iterations = this.#iterations.toJson(Math.min(this.#limit / parts.all, MOST_BYTES_OF_ITERATIONS));
    const gap = `{"type":"gap","summary":${to.summary},"iterations":${iterations}}\n`;
    const moved = flushed().replace(from.mark, to.mark, gap);
    const saved = to.bytes - from.bytes - Buffer.byteLength(gap);
    const kept = rest.slice(rest.indexOf(to) + 1);
    this.#cuts = [
      ...start,
      ...kept.map(({ mark, bytes, summary }) => ({ mark: mark + moved, bytes: bytes - saved, summary })),
    ];
    this.#bytes -= saved;
  }
}
