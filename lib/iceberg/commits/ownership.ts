// The last commit names its owner, and the owner's file says whether it still runs. This only keeps a second
// process from interrupting a live one; that two never both commit is the commit log's doing.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { stateOf, thisProcess } from "../../run/storage/processes.ts";
import type { Files } from "../files/files.ts";
import { ownerPath } from "../layout.ts";

const HEARTBEAT = 2000;
/** An owner on another machine counts as dead after this many milliseconds without a heartbeat. */
const LEASE = 10_000;

const heartbeat = v.object({
  host: v.string(),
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
  const beat = (): Promise<void> =>
    files.write(ownerPath(id), Buffer.from(JSON.stringify({ ...thisProcess(), time: Date.now() })), {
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
  const state = stateOf(first);
  if (state !== "elsewhere") return state === "ended" ? undefined : description;
  const expiry = Math.min(first.time, Date.now()) + LEASE;
  while (Date.now() < expiry) {
    await sleep(HEARTBEAT / 8);
    const next = await readHeartbeat(files, id);
    if (next?.time !== first.time) return next && description;
  }
  return undefined;
}

async function readHeartbeat(files: Files, id: string): Promise<Heartbeat | undefined> {
  const text = new TextDecoder().decode(await files.read(ownerPath(id)));
  const { success, output } = v.safeParse(v.pipe(v.string(), v.parseJson(), heartbeat), text);
  return success ? output : undefined;
}
