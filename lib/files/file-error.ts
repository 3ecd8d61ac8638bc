import { causesOf, fatal } from "../../actors/fatal.ts";

/** A fault at a known place in a text file. */
export class LineError extends Error {
  constructor(
    readonly line: number,
    message: string,
    readonly column?: number,
  ) {
    super(message);
  }
}

const causes = new Map([
  ["ENOENT", "there is no such file"],
  ["EISDIR", "it is a folder, not a file"],
  ["ENOTDIR", "a part of its path is a file, not a folder"],
  ["EEXIST", "a part of its path is a file, not a folder"],
  ["EACCES", "permission is denied"],
  ["EPERM", "permission is denied"],
  ["EBUSY", "another program holds it open"],
  ["EROFS", "the file system is read-only"],
  ["ENOSPC", "the disk is full"],
  ["EDQUOT", "the disk's quota is used up"],
  ["EFBIG", "it is larger than this system lets a file be"],
  ["ENAMETOOLONG", "its name is too long"],
]);

/** Words any failure as `Cannot read "a.csv", line 3: the cause`. */
export function fileError(verb: "read" | "write", path: string, error: unknown): Error {
  const { code = "", message = String(error) } = error as { code?: string; message?: string };
  const line = error instanceof LineError ? `, line ${error.line}` : "";
  const column = error instanceof LineError && error.column ? `, column ${error.column}` : "";
  return new Error(`Cannot ${verb} "${path}"${line}${column}: ${causes.get(code) ?? message}`, {
    cause: error,
  });
}

const DISK_FAULTS = new Set<unknown>(["ENOSPC", "EDQUOT", "EFBIG", "EROFS", "EIO", "EACCES"]);

/** A full or read-only disk is not retried or skipped: the next file would meet it too, once its rows were paid for. */
export function fatalIfDisk(error: unknown): unknown {
  return causesOf(error).some(({ code }) => DISK_FAULTS.has(code)) ? fatal(error) : error;
}

/** A value from a file, short enough for a message. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 57)}...` : text);
}
