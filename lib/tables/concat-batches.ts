import type { RecordBatch } from "apache-arrow";
import { batchOf } from "./batch-of.ts";
import { BATCH_BYTES, bytesOf } from "./batch-size.ts";
import { claimMemory } from "./claim-memory.ts";
import { inColumn } from "./column-error.ts";
import { concatColumns } from "./concat-columns.ts";
import { matchBatches } from "./match-batches.ts";
import { schemaOf } from "./schema-of.ts";

/** All the rows in one batch, with columns matched as by `merge`. Only for rows that are known to be few. */
export function concatBatches(batches: readonly RecordBatch[]): RecordBatch {
  return concatMatched(matchBatches(batches, "merge"));
}

/** The rows in one schema and at least one batch, with neighbours copied together up to `mostBytes`. */
export function packBatches(batches: readonly RecordBatch[], mostBytes = BATCH_BYTES): RecordBatch[] {
  const parts = matchBatches(batches, "merge");
  if (parts.length <= 1) return [concatMatched(parts)];
  const packs: RecordBatch[][] = [];
  let room = -1;
  for (const part of parts) {
    const bytes = bytesOf(part);
    if (bytes > room) {
      packs.push([]);
      room = mostBytes;
    }
    packs.at(-1)!.push(part);
    room -= bytes;
  }
  return packs.map(concatMatched);
}

function concatMatched(parts: readonly RecordBatch[]): RecordBatch {
  if (parts.length <= 1) return parts[0] ?? batchOf(schemaOf([], []), [], 0);
  const { schema } = parts[0]!;
  claimMemory(parts.reduce((bytes, part) => bytes + bytesOf(part), 0));
  const columns = schema.fields.map(({ name, type }, c) => {
    try {
      return concatColumns(
        type,
        parts.map((part) => part.data.children[c]!),
      );
    } catch (error) {
      throw inColumn(name, error);
    }
  });
  return batchOf(
    schema,
    columns,
    parts.reduce((rows, part) => rows + part.numRows, 0),
  );
}
