import { wholeOf } from "./appended-parts.ts";
import { fileError } from "./file-error.ts";
import type { FileKeeper, OutputNote } from "./file-ledger.ts";
import { FileWriter, type WritingRun } from "./file-writer.ts";
import { readFiles } from "./read-file.ts";

/** Writes the file that these are the parts of. Their columns match as those of a folder's files. */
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
  const batches = readFiles(
    parts.map((part) => part.path),
    { name: path, options: { format: "arrow" }, extend: (batch) => batch, warn() {}, signal: run.signal },
  );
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

/** Emptied and not removed, since a resume may go back to before its iteration was skipped. */
export function emptyPart(part: OutputNote, keeper: FileKeeper, run: WritingRun): Promise<void> {
  const writer = new FileWriter(part.path, { format: "arrow" }, run);
  return writer.commit((draft) => keeper.replace({ ...part, draft, elsewhere: false }));
}
