import type { Files } from "../../iceberg/files/files.ts";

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
