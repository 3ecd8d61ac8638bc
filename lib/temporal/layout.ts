// Where a run on Temporal keeps its own files, beside the store's commits and tables.
import { createHash } from "node:crypto";

export const DEFINITIONS = "temporal/definitions";
export const ENTRIES = "temporal/loops";
export const EVENTS = "temporal/events";
export const REPORT = "temporal/report.json";

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

export function definitionPath(digest: string): string {
  return `${DEFINITIONS}/${digest}.json`;
}

/** What a worker needs to run a range of this entry. */
export function loopPath(entry: string, definition: string): string {
  return `${entry}/loop-${definition}.json`;
}

export function rangesFolder(entry: string): string {
  return `${entry}/ranges`;
}

/** Every attempt at a range begins at the same iteration, so only one can create this file. */
export function rangePath(entry: string, first: number): string {
  return `${rangesFolder(entry)}/${first}.json`;
}

/** The attempts that write files, each in a folder named for its rank. */
export function attemptsFolder(entry: string, first?: number): string {
  return first === undefined ? `${entry}/attempts` : `${entry}/attempts/${first}`;
}

/** Whether a run can have written this file. No other is ever removed. */
export function isOwnPath(path: string): boolean {
  return /^temporal\/(definitions|loops)\/[\da-f]{32}[./]/.test(path);
}
