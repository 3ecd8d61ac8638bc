// A query holds one of libuv's threads, which the whole process needs for files, DNS and compression too.
// So queries take turns, and one thread is always left.
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

const KEY = "dalsegno.sql.turns";
const TICK_MS = 20;
/** A turn is renewed at every tick. It lapses if it is not, since a thread may be ended while it has one. */
const LEASE_MS = 2000n;

const poolSize = Number(process.env["UV_THREADPOOL_SIZE"]) || 4;
/** When each turn lapses. */
const leases =
  (getEnvironmentData(KEY) as BigInt64Array | undefined) ??
  new BigInt64Array(new SharedArrayBuffer(8 * Math.max(poolSize - 1, 1)));

/** For whoever starts a thread that may run queries, now or in a later run. */
export function shareTurns(): void {
  setEnvironmentData(KEY, leases);
}

interface Turn {
  readonly slot: number;
  until: bigint;
}

const waiting = new Set<(turn: Turn) => void>();
const held = new Set<Turn>();
let ticker: NodeJS.Timeout | undefined;

const now = (): bigint => process.hrtime.bigint() / 1_000_000n;

/** Runs the work once a turn is free, first come first served. */
export async function withTurn<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const turn = await nextTurn(signal);
  try {
    return await work();
  } finally {
    held.delete(turn);
    setLease(turn, 0n);
    handOut();
  }
}

function nextTurn(signal: AbortSignal): Promise<Turn> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    function take(turn: Turn): void {
      signal.removeEventListener("abort", leave);
      resolve(turn);
    }
    function leave(): void {
      waiting.delete(take);
      reject(signal.reason as Error);
    }
    signal.addEventListener("abort", leave, { once: true });
    waiting.add(take);
    ticker ??= setInterval(tick, TICK_MS);
    handOut();
  });
}

function tick(): void {
  for (const turn of held) setLease(turn, now() + LEASE_MS);
  handOut();
}

function handOut(): void {
  for (const take of waiting) {
    const turn = freeTurn();
    if (!turn) return;
    waiting.delete(take);
    held.add(turn);
    take(turn);
  }
  if (held.size > 0) return;
  clearInterval(ticker);
  ticker = undefined;
}

function freeTurn(): Turn | undefined {
  const time = now();
  for (let slot = 0; slot < leases.length; slot++) {
    const turn = { slot, until: Atomics.load(leases, slot) };
    const isOurs = [...held].some((other) => other.slot === slot);
    if (!isOurs && turn.until < time && setLease(turn, time + LEASE_MS)) return turn;
  }
  return undefined;
}

/** False if another thread has taken the turn meanwhile. */
function setLease(turn: Turn, until: bigint): boolean {
  if (Atomics.compareExchange(leases, turn.slot, turn.until, until) !== turn.until) return false;
  turn.until = until;
  return true;
}
