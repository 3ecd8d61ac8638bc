// Drives the hooks of `read` and `write` on files in a temporary folder.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { RecordBatch } from "apache-arrow";
import * as assert from "uvu/assert";
import { placeDraft } from "../../lib/files/drafts.ts";
import { fileNotes, type OutputNote } from "../../lib/files/file-ledger.ts";
import { RunFiles } from "../../lib/files/run-files.ts";
import type { ReadOptions, WriteOptions } from "../../lib/files/file-properties.ts";
import type { OperatorContext, OperatorHooks } from "../../lib/operators/define-operator.ts";
import { read } from "../../lib/operators/files/read.ts";
import { write } from "../../lib/operators/files/write.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { toJson } from "../../lib/tables/to-json.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

export function contextIn(directory: string, changes: Partial<OperatorContext> = {}): OperatorContext {
  const keeper = { replace: ({ path, draft }: OutputNote) => placeDraft(draft!, path) };
  return {
    id: "file",
    directory,
    signal: new AbortController().signal,
    inLoop: false,
    parameters: {},
    variables: () => ({}),
    warn() {},
    ...fileNotes(new RunFiles({ directory, keeper, isConcurrent: () => false }), "file", undefined),
    ...changes,
  } as OperatorContext;
}

export async function readPath(directory: string, path: string, options: ReadOptions = {}) {
  const warnings: string[] = [];
  const context = contextIn(directory, { warn: (message) => void warnings.push(message) });
  const hooks = await read.open({ path, ...options } as never, context);
  const batches: RecordBatch[] = [];
  for await (const batch of hooks.finish!() as AsyncIterable<RecordBatch>) batches.push(batch);
  return {
    batches,
    /** As `--json` shows them. */
    get rows() {
      return toJson(rowsOf(batches)) as Record<string, unknown>[];
    },
    names: batches[0]?.schema.fields.map(({ name }) => name),
    types: batches[0]?.schema.fields.map(({ type }) => String(type)),
    warnings: warnings.join("\n"),
  };
}

export function readContent(name: string, content: string | Uint8Array, options: ReadOptions = {}) {
  return readPath(temporaryFolder({ [name]: content }), name, options);
}

export async function openWrite(context: OperatorContext, path: string, options: WriteOptions = {}) {
  return (await write.open({ path, ...options } as never, context)) as Required<OperatorHooks>;
}

export async function writePath(
  context: OperatorContext,
  path: string,
  batches: readonly RecordBatch[],
  options: WriteOptions = {},
) {
  const hooks = await openWrite(context, path, options);
  for (const batch of batches) await hooks.batch(batch, 0);
  await hooks.finish();
}

export async function writtenText(name: string, batches: readonly RecordBatch[], options: WriteOptions = {}) {
  const folder = temporaryFolder();
  await writePath(contextIn(folder), name, batches, options);
  return readFileSync(join(folder, name), "utf8");
}

export async function roundTrip(name: string, batches: readonly RecordBatch[], options: ReadOptions = {}) {
  const folder = temporaryFolder();
  await writePath(contextIn(folder), name, batches);
  return readPath(folder, name, options);
}

export async function rejects(work: unknown, message: RegExp): Promise<void> {
  const outcome = await Promise.resolve(work).then(
    () => "(nothing was thrown)",
    (error: Error) => error.message,
  );
  assert.match(outcome, message, `${outcome}\ndoes not match ${message}`);
}
