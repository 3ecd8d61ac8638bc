import type { Files } from "../../iceberg/files/files.ts";
import { openFiles } from "../../iceberg/files/open-files.ts";
import type { S3Options } from "../../iceberg/files/s3-options.ts";
import type { Submission } from "../protocol.ts";

let last: { readonly key: string; readonly files: Promise<Files> } | undefined;

/** The next task is most likely of the same run, and an S3 client keeps its connections. */
export function storeOf({ store, id }: Submission, s3: S3Options | undefined): Promise<Files> {
  if (last?.key !== id) last = { key: id, files: openFiles(store, s3) };
  return last.files;
}

/** The same files, which tell of each call that fails. */
export function watchedFiles(files: Files, onFailure: () => void): Files {
  const watch = <T>(call: Promise<T>): Promise<T> => {
    call.catch(onFailure);
    return call;
  };
  return {
    ...files,
    read: (path) => watch(files.read(path)),
    write: (path, bytes, options) => watch(files.write(path, bytes, options)),
    create: (path, bytes) => watch(files.create(path, bytes)),
    list: (folder) => watch(files.list(folder)),
    remove: (path) => watch(files.remove(path)),
  };
}
