import type { StatusRecord } from "./records.ts";

export function isOver(status: StatusRecord["status"]): boolean {
  return status !== "running" && status !== "paused";
}
