// What `read` and `write` need of Node. In a browser, file-system.browser.ts stands in for it.
import { open } from "node:fs/promises";
import { resolve } from "node:path";
import { byteSource, type ByteSource } from "./byte-source.ts";

export { isUtf8 } from "node:buffer";
export { basename } from "node:path";

/** For Node's modules that few files need, and that are slow to load. */
export const getBuiltinModule: typeof process.getBuiltinModule = process.getBuiltinModule.bind(process);

export interface OpenFile extends ByteSource {
  close(): Promise<void>;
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
