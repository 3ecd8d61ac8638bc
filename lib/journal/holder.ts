// The process that has a job, and whether it still counts as running it.
import { type ProcessId, stateOf, thisProcess } from "../run/storage/processes.ts";

/** Milliseconds without a heartbeat. A process that can be seen to run may be busy in a synchronous snippet. */
const LEASE = { unseen: 8000, running: 3_600_000 };

/** Holds a job that any number of processes work on. */
export const WORKERS = "workers";

export const thisHolder = (): string => JSON.stringify(thisProcess());

export function describeHolder(holder: string): string {
  if (holder === WORKERS) return "Temporal's workers";
  const { pid, host } = JSON.parse(holder) as ProcessId;
  return `process ${pid} on ${host}`;
}

export function stillHolds(holder: string, silence: number): boolean {
  const state = holder === WORKERS ? "elsewhere" : stateOf(JSON.parse(holder) as ProcessId);
  return state !== "ended" && silence < (state === "running" ? LEASE.running : LEASE.unseen);
}
