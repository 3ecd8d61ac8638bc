import type { RecordBatch } from "apache-arrow";
import type { Warn } from "./codec.ts";
import { codecs } from "./codecs.ts";
import { fileError } from "./file-error.ts";
import type { ReadOptions } from "./file-properties.ts";
import { openFile } from "./file-system.ts";
import { formatOf } from "./formats.ts";

/** A file's rows, a batch at a time. Errors and warnings name the file. */
export async function* readFile(
  path: string,
  options: ReadOptions,
  { warn, signal }: { warn: Warn; signal: AbortSignal },
): AsyncGenerator<RecordBatch, void> {
  const format = formatOf(path, options.format);
  const decode = await codecs[format].decoder();
  try {
    const file = await openFile(path);
    try {
      // The pass that infers types gives no batch, so a cancelled run has to be noticed here.
      const read = (start: number, end: number) => {
        signal.throwIfAborted();
        return file.read(start, end);
      };
      yield* decode({ ...file, read }, { ...options, format }, (message) => warn(`"${path}": ${message}`));
    } finally {
      await file.close();
    }
  } catch (error) {
    signal.throwIfAborted();
    // The libraries for these formats stumble over bad bytes, and do not diagnose them.
    const stumbled =
      (format === "parquet" || format === "arrow") &&
      (error instanceof TypeError || error instanceof RangeError);
    throw fileError(
      "read",
      path,
      stumbled ? new Error(`it seems damaged (${error.message})`, { cause: error }) : error,
    );
  }
}
