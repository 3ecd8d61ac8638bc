import { randomBytes } from "node:crypto";
import { link, mkdir, open, readdir, readFile, rmdir, stat, unlink } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileError } from "../../files/file-error.ts";
import { renameFile } from "../../files/rename-file.ts";
import type { Files } from "./files.ts";

/** A folder on a local or shared disk. */
export function localFiles(folder: string): Files {
  const location = resolve(folder);
  async function at<T>(verb: "read" | "write", path: string, work: (file: string) => Promise<T>): Promise<T> {
    const file = join(location, path);
    try {
      return await work(file);
    } catch (error) {
      throw fileError(verb, file, error);
    }
  }

  return {
    location,
    read: (path) => at("read", path, (file) => readFile(file).catch(unless("ENOENT"))),
    write: (path, bytes, { durable = true } = {}) =>
      at("write", path, (file) =>
        publishDraft(location, file, bytes, durable, (draft) => renameFile(draft, file)),
      ),
    create: (path, bytes) =>
      at("write", path, async (file) => {
        // Unlike a rename, a link never replaces its target.
        const place = async (draft: string): Promise<void> => {
          await link(draft, file).catch(async (error: unknown) => {
            // NFS sends a request again when its answer is lost, and then meets its own link.
            const found = await readFile(file).catch(unless("ENOENT"));
            if (!found?.equals(bytes)) throw error;
          });
          await removeFile(draft);
        };
        const created = publishDraft(location, file, bytes, true, place).then(() => true);
        return created.catch((error: NodeJS.ErrnoException) => {
          // ENOENT: whoever won has cleared the draft away.
          if (error.syscall === "link" && ["EEXIST", "ENOENT"].includes(error.code ?? "")) return false;
          throw error;
        });
      }),
    list: (path) => at("read", path, async () => new Map(await listUnder(location, path))),
    remove: (path) =>
      at("write", path, async (file) => {
        await removeFile(file);
        for (let parent = dirname(path); parent.includes("/"); parent = dirname(parent)) {
          const removed = await rmdir(join(location, parent)).then(
            () => true,
            () => false,
          );
          if (!removed) return;
        }
      }),
  };
}

async function publishDraft(
  location: string,
  file: string,
  bytes: Uint8Array,
  durable: boolean,
  place: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = `${file}.${randomBytes(6).toString("hex")}.tmp`;
  let handle;
  while (!(handle = await open(draft, "wx").catch(unless("ENOENT")))) {
    await makeFolder(dirname(location));
    // For its owner alone. One that exists keeps its mode, which is how to share a store.
    await makeFolder(location, 0o700);
    await makeFolder(dirname(file));
  }
  try {
    try {
      await handle.writeFile(bytes);
      if (durable) await handle.sync();
    } finally {
      await handle.close();
    }
    await place(draft);
  } catch (error) {
    await removeFile(draft).catch(() => {});
    throw error;
  }
  if (durable) await syncFolder(dirname(file));
}

async function makeFolder(folder: string, mode = 0o777): Promise<void> {
  const first = await mkdir(folder, { recursive: true, mode });
  if (first === undefined) return;
  for (let made = folder; made.length >= first.length; made = dirname(made)) await syncFolder(dirname(made));
}

/** A new name lasts only once its folder is on the disk. Windows cannot open a folder, and needs no such step. */
export async function syncFolder(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(folder, "r");
  await handle
    .sync()
    .catch(unless("EINVAL", "ENOTSUP"))
    .finally(() => handle.close());
}

async function listUnder(root: string, folder: string): Promise<(readonly [string, number])[]> {
  const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(unless("ENOENT"));
  const found = (entries ?? []).map(async (entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return listUnder(root, path);
    // It may have been removed since, but was there when the folder was read.
    const stats = await stat(join(root, path)).catch(unless("ENOENT"));
    return [[path, stats?.size ?? 0] as const];
  });
  return (await Promise.all(found)).flat();
}

function removeFile(file: string): Promise<void> {
  return unlink(file).catch(unless("ENOENT"));
}

function unless(...codes: string[]): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (!codes.includes(error.code ?? "")) throw error;
  };
}
