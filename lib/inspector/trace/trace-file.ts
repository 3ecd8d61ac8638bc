// Writes a trace. Writes are synchronous, so a slow disk slows the run down and nothing piles up in memory.
import { accessSync, closeSync, constants as modes, mkdirSync, openSync, readSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { constants, gunzipSync } from "node:zlib";
import { LineBuffer } from "./line-buffer.ts";
import { FORMAT, type Sink, VERSION } from "./records.ts";
import { DEFAULT_MEGABYTES, SizeLimit } from "./size-limit.ts";
import { TextFile } from "./text-file.ts";

export interface TraceFile {
  readonly path: string;
  readonly write: Sink;
  /** Says whether the file is of this run. Throws if anything could not be written. */
  readonly close: () => boolean;
}

/**
 * Starts a trace, gzipped if the path ends in `.gz`. It replaces no file but an earlier trace, and that only once
 * the run enters a region: a run that does nothing is not worth it.
 */
export function traceFile(path: string, title: string, megabytes = DEFAULT_MEGABYTES): TraceFile {
  const cannotWrite = (cause: unknown): Error =>
    new Error(`Cannot write the trace ${path}: ${(cause as Error).message}`, { cause });
  const header = `${JSON.stringify({ format: FORMAT, version: VERSION, title })}\n`;
  const limit = new SizeLimit(megabytes, header);
  let file: TextFile | undefined;
  try {
    file = openUnlessTaken(path);
  } catch (error) {
    throw cannotWrite(error);
  }
  let unwritten = header;
  let failure: Error | undefined;
  let isClosed = false;

  function attempt(work: () => void): void {
    try {
      if (!failure && !isClosed) work();
    } catch (error) {
      failure = cannotWrite(error);
    }
  }

  function append(text: string): void {
    unwritten += text;
    if (!file || unwritten === "") return;
    file.append(unwritten);
    unwritten = "";
  }

  const lines = new LineBuffer((text) => attempt(() => append(text)));
  function flushed(): TextFile {
    file ??= new TextFile(path);
    lines.flush();
    return file;
  }

  attempt(() => append(""));
  return {
    path,
    write: (record) =>
      attempt(() => {
        if (!file && record.type === "message" && record.name === "enter") flushed();
        const line = `${JSON.stringify(record)}\n`;
        if (file?.isRegular !== false) limit.admit(record, line, flushed);
        lines.add(record, line);
      }),
    close() {
      lines.close();
      attempt(() => file?.mark());
      if (!isClosed) file?.close();
      isClosed = true;
      if (failure) throw failure;
      return file !== undefined;
    },
  };
}

function openUnlessTaken(path: string): TextFile | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) {
    mkdirSync(dirname(path), { recursive: true });
    return new TextFile(path);
  }
  if (!isTrace(path)) throw new Error("the file exists, and is not a trace");
  accessSync(path, modes.W_OK);
  return undefined;
}

/** `--trace workflow.json` is an easy slip, and must not cost anybody their workflow. */
function isTrace(path: string): boolean {
  const start = Buffer.alloc(Math.min(statSync(path).size, 1024));
  const descriptor = openSync(path, "r");
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  const text = isGzip(start) ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }) : start;
  return text.toString().startsWith(`{"format":"${FORMAT}"`);
}

export function isGzip(start: Uint8Array): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}
