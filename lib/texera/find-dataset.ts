import { type Dirent, readdirSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { ExportError } from "./fields.ts";

const MOST_FOLDERS = 2000;

/**
 * The file in `folder` for a dataset path such as `/owner/dataset/v1/file.csv`: the longest end of that path
 * that is there, or else the closest match among the files of that name in the subfolders.
 */
export function findDataset(datasetPath: string, folder: string): string {
  // The export cannot name a file outside the folder.
  const parts = datasetPath.split(/[/\\]/).filter((part) => !["", ".", ".."].includes(part));
  const name = parts.at(-1) ?? "";
  const direct = parts.map((_, first) => join(folder, ...parts.slice(first))).find(isFile);
  const found = direct ? [direct] : closest(filesNamed(name, folder), parts, folder);
  if (found.length === 1) return found[0]!;
  const [wanted, place] = [datasetPath, folder].map((text) => JSON.stringify(text));
  if (found.length > 1) {
    const advice = `Put the right one at ${JSON.stringify(join(folder, ...parts))}`;
    throw new ExportError(
      `its dataset file ${wanted} could be any of ${found.toSorted().join(", ")}. ${advice}`,
    );
  }
  throw new ExportError(
    `its dataset file ${wanted} is missing. Put ${JSON.stringify(name)} in ${place}, or name its folder with --data DIR (the option "data")`,
  );
}

/** The files whose paths have the longest end in common with `parts`, as `train/a.csv` and not `test/a.csv`. */
function closest(files: readonly string[], parts: readonly string[], top: string): string[] {
  const shared = files.map((file) => {
    const own = relative(top, file).normalize().split(sep);
    let length = 0;
    while (length < own.length && own.at(-1 - length) === parts.at(-1 - length)?.normalize()) length++;
    return length;
  });
  const most = Math.max(...shared);
  return files.filter((_, at) => shared[at] === most);
}

function filesNamed(name: string, top: string): string[] {
  const folders = [top];
  const found: string[] = [];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.name.normalize() === name.normalize() && isFile(path)) found.push(path);
      const isSearched = entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name);
      if (isSearched && folders.length < MOST_FOLDERS) folders.push(path);
    }
  }
  return found;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
