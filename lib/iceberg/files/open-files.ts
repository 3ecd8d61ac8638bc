import { fileURLToPath } from "node:url";
import { WorkflowError } from "../../validation/workflow-error.ts";
import type { Files } from "./files.ts";
import { localFiles } from "./local-files.ts";
import type { S3Options } from "./s3-options.ts";

/** A folder's path, a `file:` URL or an `s3://` address. Nothing is read or written yet. */
export async function openFiles(
  location: string | URL,
  s3?: S3Options,
  cancelled?: AbortSignal,
): Promise<Files> {
  const text = String(location);
  const scheme = /^([a-z][a-z\d+.-]+):\/\//i.exec(text)?.[1]?.toLowerCase();
  if (scheme === "s3") return (await import("./s3-files.ts")).s3Files(text, s3, cancelled);
  if (scheme === "file") return localFiles(fileURLToPath(text));
  if (scheme === undefined) return localFiles(text);
  throw new WorkflowError([{ message: `a store is a folder or an s3:// address, not ${scheme}://` }]);
}
