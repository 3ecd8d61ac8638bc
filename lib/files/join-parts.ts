import type { RecordBatch } from "apache-arrow";
import { ColumnMatcher } from "../tables/column-matcher.ts";
import { conform } from "../tables/conform.ts";
import { wholeOf } from "./appended-parts.ts";
import { fileError } from "./file-error.ts";
import type { FileKeeper, OutputNote } from "./file-ledger.ts";
import { FileWriter, type WritingRun } from "./file-writer.ts";
import { readOwn } from "./read-file.ts";

/** Writes the file that these are the parts of. */
export async function joinParts(
  parts: readonly OutputNote[],
  place: (whole: OutputNote) => Promise<void>,
  run: WritingRun,
): Promise<void> {
  const last = parts.at(-1)!;
  const { operator, values } = last;
  const { options } = last.partOf!;
  const path = wholeOf(last);
  const writer = new FileWriter(path, options, run);
  const batches = matchedRows(parts, run.signal);
  const cannotJoin = async (error: unknown): Promise<never> => {
    await writer.discard();
    throw fileError("write", path, error);
  };
  try {
    for (let next; !(next = await batches.next().catch(cannotJoin)).done;) await writer.append(next.value);
  } finally {
    await batches.return();
  }
  const { keepOnFailure } = options;
  await writer.commit((draft) =>
    place({ kind: "output", path, draft, operator, values, iterations: [], keepOnFailure }),
  );
}

/** Their columns match as at a Loop End that merges. That takes a pass of its own, since it depends on the values. */
async function* matchedRows(
  parts: readonly OutputNote[],
  signal: AbortSignal,
): AsyncGenerator<RecordBatch, void> {
  const columns = new ColumnMatcher("merge");
  for (const { path } of parts) for await (const batch of readOwn(path, "arrow", signal)) columns.add(batch);
  for (const { path } of parts)
    for await (const batch of readOwn(path, "arrow", signal)) yield conform(batch, columns.schema!);
}

/** Emptied and not removed, since a resume may go back to before its iteration was skipped. */
export function emptyPart(part: OutputNote, keeper: FileKeeper, run: WritingRun): Promise<void> {
  const writer = new FileWriter(part.path, { format: "arrow" }, run);
  return writer.commit((draft) => keeper.replace({ ...part, draft, elsewhere: false }));
}
