// Counts the rows that one worker emits, and keeps the first few as text.
import type { RecordBatch } from "apache-arrow";
import { extendPreview, most } from "./describe-rows.ts";
import type { Path, PortRecord, Preview } from "./records.ts";

export class PortWatch {
  readonly #actor: string;
  #hasGiven = false;
  #total = 0;
  #preview: Preview | undefined;
  #partial: true | undefined;

  constructor(actor: string) {
    this.#actor = actor;
  }

  /** Gives no record until the port has had rows. */
  reset(path: Path | undefined): PortRecord | undefined {
    if (!this.#hasGiven) return undefined;
    this.#total = 0;
    this.#preview = this.#partial = undefined;
    return { type: "port", actor: this.#actor, total: 0, path };
  }

  /** What it gave before a resume stays unseen, until it starts afresh. */
  resumed(): PortRecord {
    this.#hasGiven = this.#partial = true;
    return { type: "port", actor: this.#actor, total: 0, partial: true };
  }

  add(batch: RecordBatch, path: Path | undefined): PortRecord {
    this.#hasGiven = true;
    this.#total += batch.numRows;
    const record = {
      type: "port",
      actor: this.#actor,
      total: this.#total,
      path,
      partial: this.#partial,
    } as const;
    if (this.#preview?.rows.length === most.rows) return record;
    this.#preview = extendPreview(this.#preview, batch);
    return { ...record, preview: this.#preview };
  }
}
