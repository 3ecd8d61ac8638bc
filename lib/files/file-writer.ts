import type { RecordBatch, Schema } from "apache-arrow";
import type { Awaitable } from "../../actors/awaitable.ts";
import { BATCH_BYTES, BATCH_ROWS, bytesOf } from "../tables/batch-size.ts";
import { sameType } from "../tables/column-types.ts";
import { ColumnMatcher } from "../tables/column-matcher.ts";
import { concatBatches } from "../tables/concat-batches.ts";
import { conform } from "../tables/conform.ts";
import { inBatches } from "../tables/in-batches.ts";
import { schemaOf } from "../tables/schema-of.ts";
import type { Encoder } from "./codec.ts";
import { codecs } from "./codecs.ts";
import { createDraft, type Draft } from "./drafts.ts";
import { fatalIfDisk, fileError } from "./file-error.ts";
import type { FileNotes } from "./file-ledger.ts";
import type { WriteOptions } from "./file-properties.ts";
import { formatOf, isGzipped, type FormatName } from "./formats.ts";
import { readOwn } from "./read-file.ts";

export interface WritingRun extends Pick<FileNotes, "noteDraft"> {
  readonly signal: AbortSignal;
}

interface Output {
  readonly draft: Draft;
  readonly encoder: Encoder;
  readonly schema: Schema;
}

/** Writes batches to a file that appears whole at `commit`, or not at all. */
export class FileWriter {
  readonly #options: WriteOptions & { format: FormatName };
  readonly #matcher = new ColumnMatcher("strict");
  readonly #drafts = new Set<Draft>();
  /** Small batches are gathered, so that a loop's one-row batches do not each become a row group. */
  #waiting: RecordBatch[] = [];
  #waitingRows = 0;
  #waitingBytes = 0;
  #output: Output | undefined;
  #work: Promise<unknown> = Promise.resolve();

  constructor(
    readonly path: string,
    options: WriteOptions,
    readonly run: WritingRun,
    /** What messages call it. */
    readonly name = path,
  ) {
    this.#options = { ...options, format: formatOf(path, options.format) };
  }

  append(batch: RecordBatch): Promise<void> {
    return this.#attempt(async () => {
      this.#matcher.add(batch);
      if (batch.numRows === 0) return;
      this.#waiting.push(batch);
      this.#waitingRows += batch.numRows;
      // A batch costs memory of its own, however few rows it has.
      this.#waitingBytes += bytesOf(batch) + 512;
      if (this.#waitingRows >= BATCH_ROWS || this.#waitingBytes >= BATCH_BYTES) await this.#flush();
    });
  }

  /** `place` gets the whole draft, to rename or remove. */
  commit(place: (draft: string) => Awaitable<void>): Promise<void> {
    return this.#attempt(async () => {
      const { draft, encoder } = await this.#flush();
      await this.#end(draft, encoder);
      await draft.seal();
      this.run.signal.throwIfAborted();
      await place(draft.path);
      this.#drafts.delete(draft);
    });
  }

  /** Waits for a write that is under way, which could otherwise leave a draft behind. */
  async discard(): Promise<void> {
    await this.#work;
    await this.#discardDrafts();
  }

  #attempt(step: () => Promise<void>): Promise<void> {
    const work = (async () => {
      try {
        this.run.signal.throwIfAborted();
        await step();
      } catch (error) {
        await this.#discardDrafts();
        this.run.signal.throwIfAborted();
        throw fileError("write", this.name, fatalIfDisk(error));
      }
    })();
    this.#work = work.catch(() => {});
    return work;
  }

  async #end(draft: Draft, encoder: Encoder): Promise<void> {
    const end = encoder.finish();
    for await (const part of typeof end === "string" || end instanceof Uint8Array ? [end] : end) {
      this.run.signal.throwIfAborted();
      await draft.append(part);
    }
  }

  async #discardDrafts(): Promise<void> {
    await Promise.all(Array.from(this.#drafts, (draft) => draft.discard()));
    this.#drafts.clear();
  }

  async #flush(): Promise<Output> {
    const schema = this.#matcher.schema ?? schemaOf([], []);
    const output = (this.#output = await this.#outputFor(schema));
    const rows = concatBatches(this.#waiting.map((batch) => conform(batch, schema)));
    this.#waiting = [];
    this.#waitingRows = this.#waitingBytes = 0;
    for (const part of rows.numRows > 0 ? inBatches(rows) : []) {
      this.run.signal.throwIfAborted();
      await output.draft.append(output.encoder.encode(part));
    }
    return output;
  }

  /** A file that states its types is copied to a new draft when a column has widened. */
  async #outputFor(schema: Schema): Promise<Output> {
    const encoding = await codecs[this.#options.format].encoder();
    const old = this.#output;
    const unchanged = old?.schema.fields.every((field, at) => sameType(field.type, schema.fields[at]!.type));
    if (old && (unchanged || !encoding.typed)) return old;
    const encoder = encoding.createEncoder(schema, this.#options);
    const draft = await createDraft(this.path, {
      gzip: isGzipped(this.path, this.#options.format),
      announce: (path) => this.run.noteDraft(path),
    });
    this.#drafts.add(draft);
    if (old) {
      await this.#end(old.draft, old.encoder);
      for await (const batch of readOwn(old.draft.path, this.#options.format, this.run.signal))
        await draft.append(encoder.encode(conform(batch, schema)));
      await old.draft.discard();
      this.#drafts.delete(old.draft);
    }
    return { draft, encoder, schema };
  }
}
