import type { RecordBatch } from "apache-arrow";
import { fileError } from "../../files/file-error.ts";
import type { ReadOptions } from "../../files/file-properties.ts";
import { resolvePath } from "../../files/file-system.ts";
import { kindOf, matchFiles } from "../../files/match-files.ts";
import { pathColumns } from "../../files/path-columns.ts";
import { readFiles } from "../../files/read-file.ts";
import { literalOf } from "../../files/wildcards.ts";
import type { OperatorContext } from "../define-operator.ts";
import type { FilledPath } from "./fill-path.ts";

/** The rows of the file of that very name, or else of those that the folder or pattern stands for. */
export async function* readPath(
  { path: asked, shown, pattern }: FilledPath,
  options: ReadOptions,
  context: OperatorContext,
): AsyncGenerator<RecordBatch, void> {
  const { directory, signal } = context;
  const path = shown !== asked && (await kindOf(resolvePath(directory, shown))) ? shown : asked;
  const name = resolvePath(directory, path);
  const kind = await kindOf(name);
  const isListed = kind === "folder" || (kind === undefined && literalOf(pattern) === undefined);
  const paths = isListed ? (await matchFiles(pattern, directory)).map((match) => match.path) : [path];
  if (isListed) await context.noteListing(pattern, paths);
  if (paths.length === 0)
    throw fileError("read", name, new Error(kind ? "the folder holds no files" : "no file matches"));
  const files = paths.map((file) => resolvePath(directory, file));
  for (const file of files) await context.noteInput(file);
  const extend = pathColumns(paths, { partitioned: isListed, fileColumn: options.fileColumn });
  yield* readFiles(files, { name, options, extend, signal, warn: (message) => context.warn(message) });
}
