// All that `read` and `write` need of Node. In a browser, file-system.browser.ts stands in for it.
import { randomUUID } from "node:crypto";
import { copyFile, link, mkdir, open, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { byteSource, type ByteSource } from "./byte-source.ts";

export { isUtf8 } from "node:buffer";
export { pipeline } from "node:stream";
export { createGunzip } from "node:zlib";

export interface OpenFile extends ByteSource {
  close(): Promise<void>;
}

/** A file that takes its place only when it is whole. Until then an older one stays as it is. */
export interface Draft {
  /** Where it lies meanwhile. */
  readonly path: string;
  append(part: Uint8Array | string): Promise<void>;
  commit(): Promise<void>;
  discard(): Promise<void>;
}

/** What a path held, which may be nothing. */
export interface SetAside {
  putBack(): Promise<void>;
  drop(): Promise<void>;
}

export function resolvePath(directory: string | undefined, path: string): string {
  return resolve(directory ?? "", path);
}

export async function openFile(path: string): Promise<OpenFile> {
  const handle = await open(path, "r");
  const close = () => handle.close();
  try {
    const stats = await handle.stat();
    // A pipe can be read only once, and tells no size.
    if (!stats.isFile()) return { ...byteSource(await handle.readFile()), close };
    const read = async (start: number, end: number) => {
      const bytes = new Uint8Array(Math.max(0, Math.min(end, stats.size) - start));
      for (let filled = 0; filled < bytes.length;) {
        const { bytesRead } = await handle.read(bytes, filled, bytes.length - filled, start + filled);
        if (bytesRead === 0) throw new Error("it changed while it was being read");
        filled += bytesRead;
      }
      return bytes;
    };
    return { byteLength: stats.size, read, close };
  } catch (error) {
    await close();
    throw error;
  }
}

export async function createDraft(path: string): Promise<Draft> {
  // Renaming onto a symbolic link would replace the link, not the file it stands for.
  const target = await realpath(path).catch(() => path);
  const old = await stat(target).catch(() => undefined);
  if (old && !old.isFile()) throw new Error(`it is a ${old.isDirectory() ? "folder" : "device"}, not a file`);
  await mkdir(dirname(target), { recursive: true });
  const draft = join(dirname(target), `.dalsegno-${randomUUID()}.tmp`);
  const handle = await open(draft, "wx", old?.mode);
  return {
    path: draft,
    append: (part) => handle.writeFile(part),
    async commit() {
      // The umask may have narrowed the old file's permissions; some file systems have none to set.
      if (old) await handle.chmod(old.mode).catch(() => {});
      await handle.sync();
      await handle.close();
      await rename(draft, target);
    },
    async discard() {
      await handle.close();
      await rm(draft, { force: true });
    },
  };
}

export async function setAside(path: string): Promise<SetAside> {
  const target = await realpath(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  if (target === undefined) return { putBack: () => rm(path, { force: true }), drop: async () => {} };
  const copy = join(dirname(target), `.dalsegno-${randomUUID()}.old`);
  const drop = () => rm(copy, { force: true });
  // Some file systems have no hard links.
  await link(target, copy).catch(() => copyFile(target, copy));
  // If the file was not replaced after all, both are links to it, and renaming leaves both.
  return { putBack: () => rename(copy, target).then(drop), drop };
}

/** Whether two spellings name one file that exists, as "Paris" and "paris" do on some systems. */
export async function isSameFile(one: string, other: string): Promise<boolean> {
  const [a, b] = await Promise.all([one, other].map((path) => stat(path, { bigint: true }).catch(() => {})));
  return a !== undefined && b !== undefined && a.dev === b.dev && a.ino === b.ino;
}
