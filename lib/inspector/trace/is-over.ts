import type { StatusRecord } from "./format.ts";

export function isOver(status: StatusRecord["status"]): boolean {
  return status !== "running" && status !== "paused";
}
