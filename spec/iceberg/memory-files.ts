// Files in a Map, for specs that stop a store at each of its steps.
import type { Files } from "../../lib/iceberg/files/files.ts";
import type { IcebergOptions } from "../../lib/iceberg/index.ts";
import { DurableRun } from "../../lib/iceberg/run/durable-run.ts";
import type { Store } from "../../lib/run/storage/store.ts";

export type Disk = Map<string, { bytes: Uint8Array; durable: boolean }>;

/** `before` is called ahead of every change, and may throw or hold it up. */
export function memoryFiles(disk: Disk = new Map(), before: (path: string) => unknown = () => {}): Files {
  return {
    location: "/store",
    read: async (path) => disk.get(path)?.bytes,
    list: async (folder) =>
      new Map(
        [...disk]
          .filter(([path]) => path.startsWith(`${folder}/`))
          .map(([path, { bytes }]) => [path, bytes.length]),
      ),
    async write(path, bytes, { durable = true } = {}) {
      await before(path);
      disk.set(path, { bytes, durable });
    },
    async create(path, bytes) {
      await before(path);
      if (disk.has(path)) return false;
      disk.set(path, { bytes, durable: true });
      return true;
    },
    async remove(path) {
      await before(path);
      disk.delete(path);
    },
  };
}

/** What a power cut leaves: files that were not made durable are empty. */
export function afterPowerCut(disk: Disk): Disk {
  return new Map(
    [...disk].map(([path, file]) => [path, file.durable ? file : { ...file, bytes: new Uint8Array() }]),
  );
}

export function storeOn(files: Files, options: IcebergOptions = {}): Store {
  return { open: (run) => DurableRun.open(files, run, { commitEvery: 0, ...options }) };
}
