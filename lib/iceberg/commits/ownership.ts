// The last commit names its owner, and the owner's file says whether it still runs. This only keeps a second
// process from interrupting a live one; that two never both commit is the commit log's doing.
import { randomUUID } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import type { Files } from "../files/files.ts";
import { ownerPath } from "../layout.ts";

const HEARTBEAT = 2000;
/** An owner on another machine counts as dead after this many milliseconds without a heartbeat. */
const LEASE = 10_000;

const heartbeat = v.object({
  host: v.string(),
  /** Tells apart containers, and boots, that share a host name but not their process ids. */
  system: v.string(),
  pid: v.pipe(v.number(), v.minValue(1)),
  started: v.nullable(v.string()),
  time: v.number(),
});
type Heartbeat = v.InferOutput<typeof heartbeat>;

export interface Ownership {
  readonly id: string;
  release(): Promise<void>;
}

export async function announceOwner(files: Files): Promise<Ownership> {
  const id = randomUUID();
  const self = {
    host: hostname(),
    system: system(),
    pid: process.pid,
    started: startOf(process.pid) ?? null,
  };
  const beat = (): Promise<void> =>
    files.write(ownerPath(id), Buffer.from(JSON.stringify({ ...self, time: Date.now() })), {
      durable: false,
    });
  let beating = Promise.resolve(await beat());
  // A disk that fails a heartbeat will fail the next commit, which reports it.
  const timer = setInterval(() => (beating = beating.then(beat).catch(() => {})), HEARTBEAT).unref();
  return {
    id,
    async release() {
      clearInterval(timer);
      await beating;
      await files.remove(ownerPath(id));
    },
  };
}

/** Describes the owner if it is alive. For one on another machine, finding out may take up to the lease. */
export async function livingOwner(files: Files, id: string): Promise<string | undefined> {
  const first = await readHeartbeat(files, id);
  if (!first) return undefined;
  const description = `process ${first.pid} on ${first.host}`;
  if (first.host === hostname() && first.system === system())
    return isRunning(first) ? description : undefined;
  const expiry = Math.min(first.time, Date.now()) + LEASE;
  while (Date.now() < expiry) {
    await sleep(HEARTBEAT / 8);
    const next = await readHeartbeat(files, id);
    if (next?.time !== first.time) return next && description;
  }
  return undefined;
}

async function readHeartbeat(files: Files, id: string): Promise<Heartbeat | undefined> {
  const bytes = await files.read(ownerPath(id));
  return attempt(() => v.parse(heartbeat, JSON.parse(new TextDecoder().decode(bytes))));
}

function isRunning({ pid, started }: Heartbeat): boolean {
  // A process id is used again, but not with the same start.
  if (started !== null) return startOf(pid) === started;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Undefined for a process that has ended, even if its parent has not heard yet, and where there is no /proc. */
function startOf(pid: number): string | undefined {
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields?.[0] === "Z" ? undefined : fields?.[19];
}

function system(): string {
  const boot = (): string => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return attempt(() => `${boot()} ${readlinkSync("/proc/self/ns/pid")}`) ?? "";
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
