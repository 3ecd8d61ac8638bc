// A job's calls. Each has an entry from when its key is given out, and a result once it has been kept.
import { hash } from "node:crypto";
import type { CallRecord, StepRecord, Taken, Ticket } from "../steps/journal.ts";
import { all, execute, one, type Work } from "./database.ts";
import { digestOf } from "./digest-of.ts";

const RESULT_BYTES = 100e6;

export interface RunOfJob {
  readonly job: number;
  readonly salt: string;
  readonly run: number;
  readonly began: number;
}

interface Entry {
  readonly ordinal: number;
  readonly generation: number;
  readonly place: string;
  readonly run: number;
  readonly attempt: number;
  readonly made: number | null;
  readonly checksum: string | null;
  readonly result: string | null;
}

const quote = JSON.stringify;

const EQUAL = `select ordinal, generation, place, run, attempt, made, checksum, result
  from entries where job = $1 and digest = $2`;
const LAST = `${EQUAL} order by ordinal desc limit 1`;
const unused = (kept: number): string =>
  `select * from (${EQUAL} and ordinal <> 0 and run <> 0 and kept = ${kept} and run < $4
    order by run desc, ordinal limit 1) as e`;
/** The few among any number of equal entries that `choose` could prefer. */
const CONTENDERS = `${EQUAL} and ordinal = 0 union all ${EQUAL} and ordinal <> 0 and place = $3
  union all ${unused(1)} union all ${unused(0)}`;
const DROP = `update entries set kept = 0, made = null, checksum = null, result = null, generation = generation + 1
  where job = $1 and kept = 1`;

export function* take({ job, salt, run, began }: RunOfJob, call: CallRecord): Work<Taken> {
  const [step, version] = [quote(call.step), quote(call.version)];
  const digest = digestOf(step + version + call.argument);
  const place = digestOf(call.place);
  const use = [place, run, call.attempt, call.iteration ?? null];
  const toMake = (ordinal: number, generation: number): Taken => ({
    ticket: `${digest} ${ordinal} ${step}`,
    key: hash("sha256", `${salt} ${digest} ${ordinal} ${generation}`).slice(0, 32),
  });

  for (;;) {
    const last = yield* one<Entry>(LAST, job, digest);
    const contenders = !last
      ? []
      : last.ordinal === 0
        ? [last]
        : yield* all<Entry>(CONTENDERS, job, digest, place, run);
    const entry = choose(contenders, place, run, call.attempt);
    if (!entry) {
      const ordinal = last ? last.ordinal + 1 : 0;
      yield* execute(
        `insert into entries (job, digest, ordinal, step, version, place, run, attempt, iteration)
         values ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
        job,
        digest,
        ordinal,
        step,
        version,
        ...use,
      );
      return toMake(ordinal, 0);
    }
    const { ordinal, generation, made, result } = entry;
    if (made !== null && entry.run < run && made < began - (call.maxAge ?? Infinity)) {
      yield* execute(`${DROP} and digest = $2 and ordinal = $3`, job, digest, ordinal);
      continue;
    }
    yield* execute(
      `update entries set place = $4, run = $5, attempt = $6, iteration = $7
       where job = $1 and digest = $2 and ordinal = $3`,
      job,
      digest,
      ordinal,
      ...use,
    );
    if (result === null) return toMake(ordinal, generation);
    if (entry.checksum === checksumOf(digest, result)) return { result };
    throw new Error(
      `the journal is damaged: a result of the step ${step} is not as it was kept; forget that step`,
    );
  }
}

/** One with a result before one without, then one from the call's own place, then the one that was used last. */
function choose(entries: readonly Entry[], place: string, run: number, attempt: number): Entry | undefined {
  const isOwn = (entry: Entry): number => Number(entry.place === place);
  return entries
    .filter((entry) => entry.run < run || (isOwn(entry) && entry.attempt === attempt))
    .toSorted(
      (a, b) =>
        Number(b.result !== null) - Number(a.result !== null) ||
        isOwn(b) - isOwn(a) ||
        b.run - a.run ||
        (isOwn(a) ? b.attempt - a.attempt : 0) ||
        a.ordinal - b.ordinal,
    )[0];
}

/** Throws at once on a result that is too large, so that the calls beside it are still kept. */
export function keeping(job: number, ticket: Ticket, result: string, now: number): () => Work<void> {
  const [digest = "", ordinal, ...step] = String(ticket).split(" ");
  const bytes = Buffer.byteLength(result);
  if (bytes > RESULT_BYTES) {
    throw new RangeError(
      `a result of the step ${step.join(" ")} takes ${Math.ceil(bytes / 1e6)} MB, and a journal keeps at most ` +
        `${RESULT_BYTES / 1e6} MB for one call; write it to a file, and give the path`,
    );
  }
  return () =>
    execute(
      `update entries set kept = 1, made = $4, checksum = $5, result = $6
       where job = $1 and digest = $2 and ordinal = $3`,
      job,
      digest,
      Number(ordinal),
      now,
      checksumOf(digest, result),
      result,
    );
}

function checksumOf(digest: string, result: string): string {
  return digestOf(digest + result, 8);
}

export function* meetStep(job: number, { name, version, hasVersion, text }: StepRecord): Work<number> {
  const step = [job, quote(name), quote(version)];
  const where = "where job = $1 and step = $2 and version = $3";
  const known = yield* one<{ source: string }>(`select source from steps ${where}`, ...step);
  if (known?.source === text) return 0;
  if (known && !hasVersion) {
    const count = yield* countEntries(`${where} and kept = 1`, ...step);
    if (count > 0) return count;
  }
  yield* execute(
    "insert into steps values ($1, $2, $3, $4) on conflict (job, step, version) do update set source = $4",
    ...step,
    text,
  );
  return 0;
}

function* countEntries(where: string, ...values: (string | number | null)[]): Work<number> {
  const sql = `select cast(count(*) as integer) as count from entries ${where}`;
  return (yield* one<{ count: number }>(sql, ...values))!.count;
}

export function* stepsOf(job: number): Work<string[]> {
  const rows = yield* all<{ step: string }>("select distinct step from steps where job = $1", job);
  return rows.map(({ step }) => JSON.parse(step) as string);
}

/** Gives how many results it has dropped. */
export function* forgetEntries(
  job: number,
  step: string | undefined,
  from: number | undefined,
): Work<number> {
  const which = "and step = coalesce($2, step) and coalesce(iteration, -1) >= $3";
  const values = [job, step === undefined ? null : quote(step), from ?? -1];
  const count = yield* countEntries(`where job = $1 and kept = 1 ${which}`, ...values);
  yield* execute(`${DROP} ${which}`, ...values);
  return count;
}

export function* copyEntries(from: number, to: number): Work<void> {
  const columns =
    "digest, ordinal, step, version, place, run, attempt, iteration, kept, made, checksum, result";
  yield* execute(
    `insert into entries (job, ${columns}) select $2, ${columns} from entries where job = $1`,
    from,
    to,
  );
  yield* execute("insert into steps select $2, step, version, source from steps where job = $1", from, to);
}
