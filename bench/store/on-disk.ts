// What the store's benchmarks share.
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export { icebergStore } from "../../dist/lib/iceberg/index.js";

/** Folders under one that goes when the work is done. Removing them is then not part of any timing. */
export async function withFolders<T>(work: (newFolder: () => string) => Promise<T>): Promise<T> {
  const root = mkdtempSync(join(tmpdir(), "dalsegno-bench-"));
  try {
    return await work(() => mkdtempSync(join(root, "store-")));
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

export function bytesIn(folder: string): number {
  const entries = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) =>
    statSync(join(folder, path)),
  );
  return entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
}
