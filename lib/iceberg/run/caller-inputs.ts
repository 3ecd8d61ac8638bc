// The rows that `input` operators took from the caller. A store keeps their digest, and refuses other rows.
import { createHash } from "node:crypto";
import type { RecordBatch } from "apache-arrow";
import { type Checkpoint, hasRun } from "../../../actors/store.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import { inputBatches } from "../../tables/input-batches.ts";
import { sliceBatch } from "../../tables/slice-batch.ts";
import { toJson } from "../../tables/to-json.ts";
import type { TakenInput } from "../commits/commit.ts";

export class CallerInputs {
  readonly #run: StoredRun;
  readonly #taken = new Map<string, () => TakenInput>();

  constructor(run: StoredRun) {
    this.#run = run;
  }

  /** The caller's rows, pulled only as needed. It stops by itself after `most`. */
  async *watch(id: string, most = Infinity): AsyncGenerator<RecordBatch> {
    const hash = createHash("sha256");
    let [rows, whole] = [0, false];
    this.#taken.set(id, () => ({ id, rows, whole, sha256: hash.copy().digest("hex") }));
    if (most === 0) return;
    for await (const given of inputBatches(this.#run.inputs?.[id] ?? [])) {
      const batch = sliceBatch(given, 0, Math.min(given.numRows, most - rows));
      // Row by row, since where batches end is no part of the contents.
      if (batch.numRows > 0) hash.update(`${JSON.stringify(toJson(batch)).slice(1, -1)},`);
      rows += batch.numRows;
      yield batch;
      if (rows === most) return;
    }
    whole = true;
  }

  /** Those whose regions have run. Any other is read anew by the next run. */
  before(checkpoint: Checkpoint): TakenInput[] {
    const done = this.#run.schedule.regions.flatMap(({ workers }, position) =>
      hasRun(checkpoint, position) ? workers : [],
    );
    return [...this.#taken].flatMap(([id, taken]) =>
      done.some((each) => each.operator === id) ? taken() : [],
    );
  }

  /** Reads as many rows as an earlier run did, and says which inputs are no longer the same. */
  async adopt(earlier: readonly TakenInput[]): Promise<string[]> {
    const changes = [];
    for (const input of earlier) {
      for await (const _ of this.watch(input.id, input.rows + Number(input.whole))) {
        this.#run.signal.throwIfAborted();
      }
      if (this.#taken.get(input.id)?.().sha256 !== input.sha256) {
        changes.push(`the rows given for ${JSON.stringify(input.id)} differ`);
      }
      this.#taken.set(input.id, () => input);
    }
    return changes;
  }
}
