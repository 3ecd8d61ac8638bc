// Starts Pyodide with our Python imported: from a snapshot of its memory if there is one, else afresh.
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { loadPyodide, type PyodideAPI, version } from "pyodide";
import { importSources } from "../embed.ts";

/** Several installed versions can share the cache. */
const MOST_SNAPSHOTS = 4;
const CHECKSUM_BYTES = 4;

export interface Boot {
  /** The folder of the `pyodide` package. */
  readonly home: string;
  readonly wheels: string;
  /** The folder for snapshots, if any. */
  readonly cache: string | undefined;
  readonly zone: string;
  readonly sources: Readonly<Record<string, string>>;
}

export async function bootPyodide({ home, wheels, cache, zone, sources }: Boot): Promise<PyodideAPI> {
  const load = async (snapshot: object): Promise<PyodideAPI> => {
    // Without a base of ours, Pyodide would turn to its CDN for a wheel that is missing.
    const pyodide = await loadPyodide({ indexURL: home, packageBaseUrl: wheels, ...snapshot });
    importSources(pyodide, sources);
    return pyodide;
  };
  if (cache === undefined) return load({});
  const digest = createHash("sha256")
    .update(JSON.stringify([sources, zone]))
    .digest("hex")
    .slice(0, 16);
  const file = join(cache, `pyodide-${version}-${digest}.snapshot`);
  try {
    return await load({ _loadSnapshot: readSnapshot(file) });
  } catch {
    // There is none yet, or it is damaged.
  }
  const pyodide = await load({ _makeSnapshot: true });
  try {
    writeSnapshot(file, pyodide.makeMemorySnapshot());
    removeOldSnapshots(cache);
  } catch {
    // A cache that cannot be written only costs time.
  }
  return pyodide;
}

/** Pyodide would run whatever the file holds, so a checksum follows it. */
function readSnapshot(file: string): Uint8Array {
  const bytes = readFileSync(file);
  const snapshot = bytes.subarray(0, -CHECKSUM_BYTES);
  if (crc32(snapshot) !== bytes.readUInt32LE(snapshot.length)) throw new Error(`${file} is damaged`);
  return snapshot;
}

function writeSnapshot(file: string, snapshot: Uint8Array): void {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(snapshot));
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomUUID()}`;
  try {
    writeFileSync(draft, Buffer.concat([snapshot, checksum]), { mode: 0o600 });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

function removeOldSnapshots(cache: string): void {
  const files = readdirSync(cache)
    .filter((name) => /^pyodide-.*\.snapshot/.test(name))
    .map((name) => ({ path: join(cache, name), written: statSync(join(cache, name)).mtimeMs }));
  for (const { path } of files.toSorted((a, b) => b.written - a.written).slice(MOST_SNAPSHOTS)) rmSync(path);
}
