// The process that has a job, and whether it still counts as running it.
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** Milliseconds without a heartbeat. A process that can be seen to run may be busy in a synchronous snippet. */
const LEASE = { unseen: 8000, running: 3_600_000 };

interface Holder {
  readonly host: string;
  /** Tells apart containers, and boots, that share a host name but not their process ids. */
  readonly system: string;
  readonly pid: number;
  readonly started: string | null;
}

let self: Holder | undefined;

function thisProcess(): Holder {
  const { pid } = process;
  const boot = (): string => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return (self ??= {
    host: hostname(),
    system: attempt(() => `${boot()} ${readlinkSync("/proc/self/ns/pid")}`) ?? "",
    pid,
    started: statOf(pid)?.[19] ?? null,
  });
}

export const thisHolder = (): string => JSON.stringify(thisProcess());

export function describeHolder(holder: string): string {
  const { pid, host } = JSON.parse(holder) as Holder;
  return `process ${pid} on ${host}`;
}

export function stillHolds(holder: string, silence: number): boolean {
  const state = stateOf(JSON.parse(holder) as Holder);
  return state !== "ended" && silence < (state === "running" ? LEASE.running : LEASE.unseen);
}

function stateOf({ host, system, pid, started }: Holder): "elsewhere" | "running" | "frozen" | "ended" {
  if (host !== thisProcess().host || system !== thisProcess().system) return "elsewhere";
  const stat = statOf(pid);
  if (stat) return stat[0] === "Z" || stat[19] !== started ? "ended" : stat[0] === "T" ? "frozen" : "running";
  try {
    process.kill(pid, 0);
    return "running";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM" ? "running" : "ended";
  }
}

function statOf(pid: number): string[] | undefined {
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  return stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
