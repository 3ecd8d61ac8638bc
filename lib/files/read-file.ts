import type { RecordBatch } from "apache-arrow";
import type { ByteSource } from "./byte-source.ts";
import type { Rows, Warn } from "./codec.ts";
import { codecs } from "./codecs.ts";
import { fileError } from "./file-error.ts";
import type { ReadOptions } from "./file-properties.ts";
import { type OpenFile, openFile } from "./file-system.ts";
import { type FormatName, formatOf } from "./formats.ts";

export interface Reading {
  /** What the user called them all, for messages. */
  readonly name: string;
  readonly options: ReadOptions;
  /** Adds to a batch of the file at that position. */
  readonly extend: (batch: RecordBatch, file: number) => RecordBatch;
  readonly warn: Warn;
  readonly signal: AbortSignal;
}

/** The rows of one or more files as one table, a batch at a time. Errors and warnings name the file. */
export async function* readFiles(
  paths: readonly string[],
  { name, options, extend, warn, signal }: Reading,
): AsyncGenerator<RecordBatch, void> {
  const format = commonFormat(paths, options.format, name);
  const reader = (await codecs[format].reader())({ ...options, format });
  const isAlone = paths.length === 1;
  const surveyed: { rows: Rows; byteLength: number }[] = [];
  let current = name;
  let file: OpenFile | undefined;
  const warnOfCurrent = (message: string): void => warn(`"${current}": ${message}`);
  const open = async (path: string): Promise<ByteSource> => {
    await file?.close();
    file = undefined;
    return (file = await openCancellably((current = path), signal));
  };
  try {
    for (const path of paths) {
      const source = await open(path);
      const rows = await reader.survey(source, warnOfCurrent, isAlone ? undefined : path);
      surveyed.push({ rows, byteLength: source.byteLength });
    }
    if (!isAlone) current = name;
    reader.settle(warnOfCurrent);
    for (const [at, { rows, byteLength }] of surveyed.entries()) {
      // A pipe can be opened only once.
      const source = isAlone ? file! : await open(paths[at]!);
      if (source.byteLength !== byteLength) throw new Error("it changed while it was being read");
      for await (const batch of rows(source)) {
        signal.throwIfAborted();
        yield extend(batch, at);
      }
    }
  } catch (error) {
    signal.throwIfAborted();
    // The libraries for these formats stumble over bad bytes, and do not diagnose them.
    const stumbled =
      (format === "parquet" || format === "arrow") &&
      (error instanceof TypeError || error instanceof RangeError);
    throw fileError(
      "read",
      current,
      stumbled ? new Error(`it seems damaged (${error.message})`, { cause: error }) : error,
    );
  } finally {
    await file?.close();
  }
}

/** A file that `write` has made for itself. */
export function readOwn(
  path: string,
  format: FormatName,
  signal: AbortSignal,
): AsyncGenerator<RecordBatch, void> {
  return readFiles([path], { name: path, options: { format }, extend: (batch) => batch, warn() {}, signal });
}

function commonFormat(paths: readonly string[], given: FormatName | undefined, name: string): FormatName {
  const format = formatOf(paths[0]!, given);
  const other = paths.find((path) => formatOf(path, given) !== format);
  if (other === undefined) return format;
  const cause = `"${paths[0]}" and "${other}" differ in format. Choose some with a pattern, such as *.${format}.`;
  throw fileError("read", name, new Error(cause));
}

/** A pipe may never open or end, and the pass that infers types gives no batch at which to stop. */
async function openCancellably(path: string, signal: AbortSignal): Promise<OpenFile> {
  signal.throwIfAborted();
  const opening = openFile(path);
  const file = await new Promise<OpenFile>((resolve, reject) => {
    const giveUp = (): void => {
      reject(signal.reason as Error);
      opening.then((late) => late.close()).catch(() => {});
    };
    signal.addEventListener("abort", giveUp);
    void opening.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
  return {
    ...file,
    read(start, end) {
      signal.throwIfAborted();
      return file.read(start, end);
    },
  };
}
