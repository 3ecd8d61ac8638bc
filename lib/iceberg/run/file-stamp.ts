// What a store remembers of a file outside it.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { relative, sep } from "node:path";

export interface Stamp {
  readonly bytes: number;
  readonly modified: number;
  readonly sha256: string;
}

/** Of what can be read only once, so that nothing is known of its contents. */
export const PIPE: Stamp = { bytes: 0, modified: 0, sha256: "pipe" };

/** Null if there is no such file. Undefined for one that cannot be read. */
export async function stampOf(file: string, signal?: AbortSignal): Promise<Stamp | null | undefined> {
  try {
    const stats = await stat(file);
    if (!stats.isFile()) return stats.isDirectory() ? undefined : PIPE;
    const hash = createHash("sha256");
    const highWaterMark = Math.min(stats.size + 1, 2 ** 20);
    for await (const part of createReadStream(file, { signal, highWaterMark })) hash.update(part as Buffer);
    return { bytes: stats.size, modified: stats.mtimeMs, sha256: hash.digest("hex") };
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT" ? null : undefined;
  }
}

/** A copy, or a file that was only touched, is the same file. */
export async function changeOf(
  file: string,
  stamp: Stamp | null,
): Promise<"is new" | "is gone" | "has changed" | undefined> {
  const stats = await stat(file).catch(() => undefined);
  if (!stamp) return stats && "is new";
  if (!stats) return "is gone";
  const isSame =
    stats.size === stamp.bytes &&
    (stats.mtimeMs === stamp.modified || (await stampOf(file))?.sha256 === stamp.sha256);
  return isSame ? undefined : "has changed";
}

/** From the workflow's folder, so that the two can move together. */
export function portablePath(directory: string, file: string): string {
  return relative(directory, file).replaceAll(sep, "/");
}
