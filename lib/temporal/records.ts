// Small JSON files in the store.
import { damageError } from "../iceberg/damage-error.ts";
import { eachOf } from "../iceberg/each-of.ts";
import type { Files } from "../iceberg/files/files.ts";
import { isOwnPath } from "./layout.ts";

export function encodeRecord(record: object): Uint8Array {
  return Buffer.from(JSON.stringify(record));
}

export async function readRecord<T>(files: Files, path: string): Promise<T | undefined> {
  const bytes = await files.read(path);
  try {
    return bytes && (JSON.parse(new TextDecoder().decode(bytes)) as T);
  } catch (cause) {
    throw damageError(files.location, [`${path} is not whole JSON`], cause);
  }
}

export async function requireRecord<T>(files: Files, path: string): Promise<T> {
  const record = await readRecord<T>(files, path);
  if (record !== undefined) return record;
  throw new Error(
    `"${files.location}/${path}" is missing; the client and every worker must see the same store there`,
  );
}

export async function removeUnder(files: Files, folder: string, except?: string): Promise<void> {
  const paths = [...(await files.list(folder)).keys()].filter((path) => isOwnPath(path) && path !== except);
  await eachOf(paths, (path) => files.remove(path));
}
