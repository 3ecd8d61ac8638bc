// How a file is replaced whole, and put back. In a browser, drafts.browser.ts stands in for this.
import { randomUUID } from "node:crypto";
import { copyFile, link, mkdir, open, realpath, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Awaitable } from "../../actors/awaitable.ts";
import { getBuiltinModule } from "./file-system.ts";
import { renameFile } from "./rename-file.ts";

/** A file that takes its place only when it is whole. Until then an older one stays as it is. */
export interface Draft {
  /** Where it lies meanwhile. */
  readonly path: string;
  append(part: Uint8Array | string): Promise<void>;
  /** Makes it ready for `placeDraft`. */
  seal(): Promise<void>;
  discard(): Promise<void>;
}

/** Renaming onto a symbolic link would replace the link, not the file it stands for. */
export function targetOf(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}

interface DraftOptions {
  readonly gzip?: boolean;
  /** Is told the draft's path before there is a file. */
  readonly announce?: (draft: string) => Awaitable<void>;
}

export async function createDraft(path: string, { gzip, announce }: DraftOptions = {}): Promise<Draft> {
  const target = await targetOf(path);
  const old = await stat(target).catch(() => undefined);
  if (old && !old.isFile()) throw new Error(`it is a ${old.isDirectory() ? "folder" : "device"}, not a file`);
  await mkdir(dirname(target), { recursive: true });
  const draft = join(dirname(target), `.dalsegno-${randomUUID()}.tmp`);
  await announce?.(draft);
  const handle = await open(draft, "wx", old?.mode);
  const plain: Draft = {
    path: draft,
    append: (part) => handle.writeFile(part),
    async seal() {
      // The umask may have narrowed the old file's permissions; some file systems have none to set.
      if (old) await handle.chmod(old.mode).catch(() => {});
      await handle.sync();
      await handle.close();
    },
    async discard() {
      await handle.close();
      await removeDraft(draft);
    },
  };
  return gzip ? gzipped(plain) : plain;
}

/** As one gzip member, since some readers stop after the first. */
function gzipped(draft: Draft): Draft {
  const { finished } = getBuiltinModule("node:stream/promises");
  const gzip = getBuiltinModule("node:zlib").createGzip();
  const packed: Uint8Array[] = [];
  gzip.on("data", (part: Uint8Array) => packed.push(part));
  const drain = (): Promise<void> => draft.append(Buffer.concat(packed.splice(0)));
  return {
    path: draft.path,
    append: (part) => new Promise((resolve) => gzip.write(part, resolve)).then(drain),
    seal: () =>
      finished(gzip.end())
        .then(drain)
        .then(() => draft.seal()),
    discard() {
      gzip.destroy();
      return draft.discard();
    },
  };
}

export async function placeDraft(draft: string, path: string): Promise<void> {
  await renameFile(draft, await targetOf(path));
}

export function removeDraft(draft: string): Promise<void> {
  return rm(draft, { force: true });
}

/** What a path held, which may be nothing. */
export interface OldFile {
  readonly target: string;
  /** Where it is kept. Undefined if there was no file. */
  readonly copy: string | undefined;
}

/** Only chooses the name of the copy, so that it can be recorded before `setAside` makes it. */
export async function oldFileAt(path: string): Promise<OldFile> {
  const target = await realpath(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  if (target === undefined) return { target: path, copy: undefined };
  return { target, copy: join(dirname(target), `.dalsegno-${randomUUID()}.old`) };
}

export async function setAside({ target, copy }: OldFile): Promise<void> {
  // Some file systems have no hard links.
  if (copy) await link(target, copy).catch(() => copyFile(target, copy));
}

export async function putBack(old: OldFile): Promise<void> {
  await (old.copy ? renameFile(old.copy, old.target) : rm(old.target, { force: true }));
  // If the file was not replaced after all, both are links to it, and renaming leaves both.
  await drop(old);
}

export async function drop({ copy }: OldFile): Promise<void> {
  if (copy) await rm(copy, { force: true });
}

/** Differs once a file has been written to or replaced, and not when it is renamed. Undefined if there is none. */
export async function versionOf(path: string): Promise<string | undefined> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeNs}`;
}

/** Whether two spellings name one file that exists, as "Paris" and "paris" do on some systems. */
export async function isSameFile(one: string, other: string): Promise<boolean> {
  const [a, b] = await Promise.all([one, other].map((path) => stat(path, { bigint: true }).catch(() => {})));
  return a !== undefined && b !== undefined && a.dev === b.dev && a.ino === b.ino;
}
