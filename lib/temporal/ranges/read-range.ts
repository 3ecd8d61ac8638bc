import type { RecordBatch } from "apache-arrow";
import type { FileNote } from "../../files/file-ledger.ts";
import type { Files } from "../../iceberg/files/files.ts";
import { restoreVariables } from "../../snippets/javascript/saved-variables.ts";
import type { Done } from "../../lanes/lane.ts";
import { unpackError } from "../../lanes/packed-result.ts";
import { concatBatches } from "../../tables/concat-batches.ts";
import { sliceBatch } from "../../tables/slice-batch.ts";
import { readWhole } from "./stored-loop.ts";
import type { Last, StoredRange } from "./stored-range.ts";

export interface ReadIteration {
  readonly iteration: number;
  readonly result: Done;
  readonly notes: readonly FileNote[];
}

/** Each iteration of a range from `from` on, as its lane gave it. `files` are those of the range's entry. */
export async function* readRange(
  files: Files,
  range: StoredRange,
  from: number,
): AsyncGenerator<ReadIteration> {
  const tables: Cursor[] = [];
  for (const table of range.tables) tables.push(new Cursor(await readWhole(files, table)));
  let iteration = range.first;
  const here = <T>(all: readonly Last<T>[]): Last<T>[] => all.filter((last) => last.iteration === iteration);

  for (const [times, step] of range.steps) {
    const counts = {
      runs: new Map(step.runs),
      iterations: new Map(step.iterations),
      failures: new Map(step.failures),
    };
    for (const end = iteration + times; iteration < end; iteration++) {
      const rows = step.rows.map(([table, count]) => tables[table]!.take(count));
      if (iteration < from) continue;
      const listed = new Map<string, RecordBatch[]>();
      for (const { id, value } of here(range.listed)) listed.set(id, await readWhole(files, value));
      const variables = new Map(here(range.variables).map(({ id, value }) => [id, restoreVariables(value)]));
      const skipped = step.skipped && unpackError(step.skipped);
      const notes = step.notes ?? (iteration === from ? inputNotes(range) : []);
      yield { iteration, result: { status: "done", rows, listed, counts, variables, skipped }, notes };
    }
  }
}

/** Version 1 did not say who read them. */
function inputNotes({ inputs }: StoredRange): FileNote[] {
  return inputs.map(([path]) => ({ kind: "input", path, operator: "", iterations: [] }));
}

class Cursor {
  readonly #batches: readonly RecordBatch[];
  #batch = 0;
  #row = 0;

  constructor(batches: readonly RecordBatch[]) {
    this.#batches = batches;
  }

  /** The next rows. No rows still have their columns. */
  take(count: number): RecordBatch {
    const parts = [];
    for (let left = count; ; this.#batch += 1, this.#row = 0) {
      const part = sliceBatch(this.#batches[this.#batch]!, this.#row, this.#row + left);
      this.#row += part.numRows;
      left -= part.numRows;
      if (left === 0) return parts.length === 0 ? part : concatBatches([...parts, part]);
      if (part.numRows > 0) parts.push(part);
    }
  }
}
