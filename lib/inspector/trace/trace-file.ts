// Writes a trace. Writes are synchronous, so a slow disk slows the run down and nothing piles up in memory.
import { closeSync, mkdirSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import { FORMAT, type Sink, VERSION } from "./records.ts";

/** What is written together: this many characters, or what this many milliseconds brought. */
const chunk = { characters: 1 << 18, milliseconds: 200 };

export interface TraceFile {
  readonly write: Sink;
  /** Throws if anything could not be written. */
  readonly close: () => void;
}

/** Starts a trace, gzipped if the path ends in `.gz`. It replaces an earlier trace, but no other file. */
export function traceFile(path: string, title: string): TraceFile {
  const cannotWrite = (cause: unknown): Error =>
    new Error(`Cannot write the trace ${path}: ${(cause as Error).message}`, { cause });
  let descriptor: number | undefined;
  try {
    if (holdsSomethingElse(path)) throw new Error("the file exists, and is not a trace");
    mkdirSync(dirname(path), { recursive: true });
    descriptor = openSync(path, "w");
  } catch (error) {
    throw cannotWrite(error);
  }
  let pending = `${JSON.stringify({ format: FORMAT, version: VERSION, title })}\n`;
  let failure: Error | undefined;

  function flush(): void {
    const text = pending;
    pending = "";
    if (text === "" || descriptor === undefined || failure) return;
    try {
      // Each chunk is a gzip member of its own, so a run that is killed leaves a file that opens.
      writeFileSync(descriptor, /\.gz$/i.test(path) ? gzipSync(text, { level: 3 }) : text);
    } catch (error) {
      failure = cannotWrite(error);
    }
  }

  flush();
  const timer = setInterval(flush, chunk.milliseconds).unref();
  return {
    write(record) {
      pending += `${JSON.stringify(record)}\n`;
      if (pending.length >= chunk.characters || record.type === "status") flush();
    },
    close() {
      clearInterval(timer);
      flush();
      if (descriptor !== undefined) closeSync(descriptor);
      descriptor = undefined;
      if (failure) throw failure;
    },
  };
}

/** `--trace workflow.json` is an easy slip, and must not cost anybody their workflow. */
function holdsSomethingElse(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) return false;
  const start = Buffer.alloc(Math.min(stats.size, 1024));
  const descriptor = openSync(path, "r");
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  const text = isGzip(start) ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }) : start;
  return !text.toString().startsWith(`{"format":"${FORMAT}"`);
}

export function isGzip(start: Uint8Array): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}
