// Whether the process that holds a store or a job is still there.
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

export interface ProcessId {
  readonly host: string;
  /** Tells apart containers, and boots, that share a host name but not their process ids. */
  readonly system: string;
  readonly pid: number;
  /** A process id is used again, but not with the same start. Null where there is no /proc. */
  readonly started: string | null;
}

let self: ProcessId | undefined;

export function thisProcess(): ProcessId {
  const { pid } = process;
  const boot = (): string => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return (self ??= {
    host: hostname(),
    system: attempt(() => `${boot()} ${readlinkSync("/proc/self/ns/pid")}`) ?? "",
    pid,
    started: statOf(pid)?.[19] ?? null,
  });
}

export function stateOf({
  host,
  system,
  pid,
  started,
}: ProcessId): "elsewhere" | "running" | "frozen" | "ended" {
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
