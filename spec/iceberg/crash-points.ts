// Runs on a store, and keeps what a crash would leave at some of its steps: the store and the workflow's folder.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { IcebergOptions } from "../../lib/iceberg/index.ts";
import { run, type RunOptions, type Workflow } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { afterPowerCut, type Disk, memoryFiles, storeOn } from "./memory-files.ts";
import { plain } from "./workflows.ts";

export interface Remains {
  readonly disk: Disk;
  readonly files: Record<string, string>;
}

export type Ending = { result: unknown; warnings: string[]; files: Remains["files"] } | { error: Error };

/** Lanes go on renaming while it looks, so it looks until it sees the same twice. */
export function contentsOf(directory: string): Remains["files"] {
  for (let before; ;) {
    try {
      const names = readdirSync(directory).toSorted();
      const now = Object.fromEntries(
        names.map((name) => [name, readFileSync(join(directory, name), "utf8")]),
      );
      if (isDeepStrictEqual(now, before)) return now;
      before = now;
    } catch (error) {
      if (error.code !== "ENOENT") throw error;
    }
  }
}

/** In a folder of its own. A kill leaves the drafts that were being written, and those are not compared. */
export async function runIn(
  files: Remains["files"],
  workflow: Workflow,
  optionsFor: (directory: string) => RunOptions = () => ({}),
): Promise<Ending> {
  const directory = temporaryFolder(files);
  try {
    const result = await run(workflow, { directory, ...optionsFor(directory) });
    const left = Object.entries(contentsOf(directory)).filter(
      ([name]) => !(name.endsWith(".tmp") && name in files),
    );
    // They name the folder, which differs from run to run.
    // Only lanes can give that one, and a run in lanes is held to a sequential one.
    const warnings = result.warnings
      .filter(({ message }) => !message.endsWith("vary with the order of the lanes"))
      .map(({ message }) => message.replaceAll(/"[^"]*[/\\]/g, '"'));
    return {
      result: plain(result),
      warnings: [...new Set(warnings)].toSorted(),
      files: Object.fromEntries(left),
    };
  } catch (error) {
    return { error };
  } finally {
    rmSync(directory, { recursive: true });
  }
}

interface Options extends RunOptions {
  readonly settings?: IcebergOptions;
  /** Asked before each change to the store. */
  readonly crashesAt?: (path: string, disk: Disk) => boolean;
}

export async function runFrom(
  { disk, files }: Remains,
  workflow: Workflow,
  { settings, crashesAt, ...options }: Options = {},
): Promise<{ ending: Ending; crashes: Remains[]; disk: Disk }> {
  const crashes: Remains[] = [];
  const own = new Map(disk);
  const ending = await runIn(files, workflow, (directory) => {
    const step = (path: string) =>
      crashesAt?.(path, own) && crashes.push({ disk: afterPowerCut(own), files: contentsOf(directory) });
    return { ...options, store: storeOn(memoryFiles(own, step), settings) };
  });
  return { ending, crashes, disk: own };
}

/** Just before a commit counts, when the most work is lost. */
export const beforeCommit = (path: string, disk: Disk) => path.startsWith("commits/") && !disk.has(path);
