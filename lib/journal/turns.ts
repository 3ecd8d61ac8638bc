// Quotas over many processes, in Postgres and by its clock. A turn counts from when it is granted until `per` after
// its call is known to have started, so no delay on the way can crowd a window.
import { all, execute, one, type Work } from "./database.ts";

/** Of the advisory lock under which turns are granted, since a quota spans jobs: "DSqt". */
const GRANTING = 0x44537174;
/** Milliseconds of silence after which a holder's calls no longer count as under way. */
const LEASE = 10_000;
/** Milliseconds until it is worth looking again, where it takes another's call to start or end. */
const SOON = 20;
const FORGOTTEN = 3_600_000;
const NOW = "cast(extract(epoch from clock_timestamp()) * 1000 as double precision)";

/** What one attempt takes of one quota. `per` is in milliseconds. */
export interface Need {
  readonly quota: string;
  readonly weight: number;
  readonly count?: number | undefined;
  readonly per?: number | undefined;
  readonly concurrency?: number | undefined;
}

interface Books {
  readonly running: number;
  readonly used: number;
  readonly held: number;
  readonly expires: number | null;
}

/** Gives 0 if all of them are granted, and otherwise the milliseconds before which they will hardly be. */
export function* takeTurn(holder: string, number: number, needs: readonly Need[]): Work<number> {
  if (needs.length === 0) return 0;
  yield* execute(`select pg_advisory_xact_lock(${GRANTING})`);
  const { now, up } = (yield* one<{ now: number; up: number }>(
    `select ${NOW} as now, cast(extract(epoch from pg_postmaster_start_time()) * 1000 as double precision) as up`,
  ))!;
  let delay = 0;
  // While the server was away, nobody could be heard.
  for (const need of needs) delay = Math.max(delay, yield* delayFor(need, now, now - up > LEASE));
  for (const { quota, weight, per = 0 } of delay > 0 ? [] : needs) {
    const sql =
      "insert into turns (quota, holder, number, weight, per, beat) values ($1, $2, $3, $4, $5, $6)";
    yield* execute(sql, quota, holder, number, weight, per, now);
  }
  return delay;
}

function* delayFor(need: Need, now: number, dropsSilent: boolean): Work<number> {
  const { quota, weight, count = Infinity, concurrency = Infinity } = need;
  if (dropsSilent) {
    const sql =
      "update turns set beat = null, expires = coalesce(expires, $2 + per) where quota = $1 and beat < $3";
    yield* execute(sql, quota, now, now - LEASE);
  }
  yield* execute(
    "delete from turns where quota = $1 and beat is null and expires <= $2 and held <= $2",
    quota,
    now,
  );
  const [{ running, used, held, expires }] = (yield* all<Books>(
    `select cast(count(beat) as integer) as running, coalesce(max(held), 0) as held,
       coalesce(sum(weight) filter (where expires is null or expires > $2), 0) as used,
       min(expires) filter (where expires > $2) as expires
     from turns where quota = $1`,
    quota,
    now,
  )) as [Books];
  const untilRoom = expires === null ? SOON : expires - now;
  return Math.max(held - now, used + weight > count ? untilRoom : 0, running >= concurrency ? SOON : 0);
}

export function startTurn(holder: string, number: number): Work<void> {
  const sql = `update turns set expires = coalesce(expires, ${NOW} + per) where holder = $1 and number = $2`;
  return execute(sql, holder, number);
}

/** Without a number, all of the holder's. `holdBack` is in milliseconds. */
export function endTurns(holder: string, number: number | null, holdBack = 0): Work<void> {
  return execute(
    `update turns set beat = null, expires = coalesce(expires, ${NOW} + per), held = greatest(held, ${NOW} + $3)
     where holder = $1 and number = coalesce($2, number)`,
    holder,
    number,
    holdBack,
  );
}

export function refundTurn(holder: string, number: number): Work<void> {
  return execute("delete from turns where holder = $1 and number = $2", holder, number);
}

export function renewTurns(holder: string): Work<void> {
  return execute(`update turns set beat = ${NOW} where holder = $1 and beat is not null`, holder);
}

/** Those of quotas and rates that nobody has asked for again. */
export function dropOldTurns(): Work<void> {
  return execute(
    `delete from turns where greatest(coalesce(expires, beat + per), beat, held) < ${NOW} - ${FORGOTTEN}`,
  );
}
