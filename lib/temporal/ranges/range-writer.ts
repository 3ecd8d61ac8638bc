// Gathers what a lane makes of consecutive iterations, and commits it as one range.
import { dirname, resolve } from "node:path";
import type { RecordBatch } from "apache-arrow";
import type { FileNote } from "../../files/file-ledger.ts";
import type { Files } from "../../iceberg/files/files.ts";
import { encodeSchema, type StoredTable } from "../../iceberg/table/stored-table.ts";
import { weightOf } from "../../tables/weight-of.ts";
import { writeTable } from "../../iceberg/table/write-table.ts";
import { saveForShow } from "../../snippets/javascript/saved-variables.ts";
import { packError } from "../../lanes/packed-result.ts";
import type { Done } from "../../lanes/lane.ts";
import type { Warning } from "../../run/events.ts";
import type { Variables } from "../../snippets/host.ts";
import { ResultDocument } from "../../run/storage/result-document.ts";
import { plainSchema } from "../../tables/schema-of.ts";
import { loopPath, rangePath } from "../layout.ts";
import type { RangeDone, RangeTask } from "../protocol.ts";
import { encodeRecord, requireRecord } from "../records.ts";
import type { RangeAttempt } from "./range-attempt.ts";
import {
  filesUnder,
  type Last,
  type Piece,
  removeTables,
  stampOf,
  type StoredIteration,
  type StoredRange,
  type Waiting,
} from "./stored-range.ts";

const MAX_WARNINGS = 1000;

export class RangeWriter {
  /** One past the last iteration that was added. */
  end: number;
  /** About how many bytes of rows wait here. */
  weight = 0;
  skipped = 0;
  calls: StoredRange["calls"];
  readonly #task: RangeTask;
  readonly #attempt: RangeAttempt | undefined;
  /** By encoded schema. */
  readonly #tables = new Map<string, { readonly index: number; readonly rows: ResultDocument }>();
  readonly #steps: [times: number, iteration: StoredIteration][] = [];
  readonly #listed = new Map<string, Last<readonly RecordBatch[]>>();
  readonly #variables = new Map<string, Last<Variables>>();
  readonly #warnings = new Map<string, Warning>();
  readonly #inputs = new Map<string, string>();
  readonly #modules: Record<string, string> = {};
  readonly #outputs = new Set<string>();
  /** Of the iteration that is under way. */
  readonly #notes: FileNote[] = [];
  #lastStep = "";
  #waiting: Waiting | undefined;

  constructor(task: RangeTask, attempt?: RangeAttempt) {
    this.#attempt = attempt;
    this.#task = task;
    this.end = task.first;
  }

  add({ rows, listed, counts, variables, skipped }: Done): void {
    const iteration = this.end++;
    const pieces = rows.map((batch) => this.#append(batch));
    const step = {
      rows: pieces,
      runs: [...counts.runs],
      iterations: [...counts.iterations],
      failures: counts.failures?.size ? [...counts.failures] : undefined,
      skipped: skipped && packError(skipped),
      notes: this.#notes.splice(0),
    };
    if (skipped) this.skipped += 1;
    const [last, text] = [this.#steps.at(-1), JSON.stringify(step)];
    if (last && text === this.#lastStep) last[0] += 1;
    else this.#steps.push([1, step]);
    this.#lastStep = text;
    for (const [id, value] of listed) this.#listed.set(id, { id, iteration, value });
    for (const [id, value] of variables) this.#variables.set(id, { id, iteration, value });
  }

  /** The range of the iteration after this one's last, which has parked. */
  next(waiting: Waiting): RangeWriter {
    const next = new RangeWriter({ ...this.#task, first: this.end });
    next.end += 1;
    next.#waiting = waiting;
    for (const [path, stamp] of this.#inputs) if (!this.#outputs.has(path)) next.#inputs.set(path, stamp);
    return next;
  }

  warn(warning: Warning): void {
    if (this.#warnings.size < MAX_WARNINGS) this.#warnings.set(JSON.stringify(warning), warning);
  }

  async note(note: FileNote): Promise<void> {
    if (note.kind === "output") {
      this.#notes.push({ ...note, draft: undefined });
      this.#outputs.add(note.path).add(dirname(note.path));
      return;
    }
    this.#notes.push(note);
    // A folder's time changes when a file comes or goes.
    for (const path of note.kind === "input" ? [note.path] : note.paths.map((each) => dirname(each))) {
      if (!this.#inputs.has(path)) this.#inputs.set(path, await stampOf(path));
    }
  }

  /** The user's Python modules, with their digests. As with a file that it read, an edit has the range made again. */
  async noteModules(digests: Readonly<Record<string, string>>, directory = ""): Promise<void> {
    Object.assign(this.#modules, digests);
    for (const path of Object.keys(digests).map((each) => resolve(directory, each)))
      if (!this.#inputs.has(path)) this.#inputs.set(path, await stampOf(path));
  }

  /** Gives the range that counts, which is another attempt's if that one was first. */
  async commit(files: Files, millisecondsEach: number): Promise<RangeDone> {
    const { entry, first, submission } = this.#task;
    const data = filesUnder(files, entry);
    const tables: StoredTable[] = [];
    for (const { rows } of this.#tables.values()) tables.push(await writeTable(data, "rows", rows.read()));
    const listed: Last<StoredTable>[] = [];
    for (const last of this.#listed.values())
      listed.push({ ...last, value: await writeTable(data, "rows", last.value) });
    const range: StoredRange = {
      first,
      end: this.end,
      millisecondsEach,
      skipped: this.skipped,
      isSpent: this.#waiting?.tokens.length === 0,
      isAsking: Boolean(this.#waiting?.tokens.length),
      modules: this.#modules,
      calls: this.calls,
      waiting: this.#waiting,
      rank: this.#attempt?.rank,
      submission: submission.id,
      definition: submission.definition,
      tables,
      steps: this.#steps,
      listed,
      variables: [...this.#variables.values()].map((last) => ({ ...last, value: saveForShow(last.value) })),
      warnings: [...this.#warnings.values()],
      inputs: [...this.#inputs].filter(([path]) => !this.#outputs.has(path)),
    };

    const path = rangePath(entry, first);
    await this.#attempt?.requireOwner().catch(async (error: unknown) => {
      await removeTables(data, range);
      throw error;
    });
    const isFirst = await files.create(path, encodeRecord(range));
    // It is the owner's files that are in place, so its rows must be the ones that count.
    if (!isFirst) await this.#attempt?.requireOwner().then(() => files.write(path, encodeRecord(range)));
    const won = isFirst || this.#attempt !== undefined;
    await this.#attempt?.end();
    // A worker can come back so late that the loop is over, and the range that was first has been cleared away.
    const isOver = !(await files.read(loopPath(entry, submission.definition)));
    if (won && !isOver) return range;
    if (won) await files.remove(path);
    await removeTables(data, range);
    if (isOver) throw new Error("the loop has gone on without this range");
    return requireRecord<StoredRange>(files, path);
  }

  #append(batch: RecordBatch): Piece {
    const schema = encodeSchema(plainSchema(batch.schema));
    const table = this.#tables.get(schema) ?? { index: this.#tables.size, rows: new ResultDocument() };
    this.#tables.set(schema, table);
    table.rows.append(batch);
    this.weight += weightOf(batch);
    return [table.index, batch.numRows];
  }
}
