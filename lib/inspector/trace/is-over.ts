import type { Status } from "./records.ts";

export function isOver(status: Status): boolean {
  return status !== "running" && status !== "pausing" && status !== "paused";
}
