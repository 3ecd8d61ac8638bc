/**
 * All that a store needs of a folder or a bucket. Paths are relative and use `/`. A file is written whole or
 * not at all, and every failure is an `Error` that names the file and the cause.
 */
export interface Files {
  /** An absolute path or an `s3://` address, without a slash at the end. */
  readonly location: string;
  /** Undefined if there is no such file. */
  read(path: string): Promise<Uint8Array | undefined>;
  /** Replaces any file that is there. Unless `durable` is false, it then survives a power cut. */
  write(path: string, bytes: Uint8Array, options?: { readonly durable?: boolean }): Promise<void>;
  /** Writes durably, unless the file exists. Says whether it now holds these bytes. */
  create(path: string, bytes: Uint8Array): Promise<boolean>;
  /** The path and size of every file under a folder, at any depth. */
  list(folder: string): Promise<Map<string, number>>;
  /** A file that is not there is no error. */
  remove(path: string): Promise<void>;
}
