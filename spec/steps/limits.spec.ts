import { tableFromArrays } from "apache-arrow";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { realClock } from "../../actors/clock.ts";
import { icebergStore } from "../../lib/iceberg/index.ts";
import { input, quota, range, WaitingError } from "../../lib/index.ts";
import { openJournal } from "../../lib/journal/index.ts";
import { RunLedger } from "../../lib/steps/run-ledger.ts";
import { onFakeClock } from "../run/on-fake-clock.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { column, counted, errorOf, rowLoop } from "./counted.ts";

const inMemory = () => ({ journal: openJournal(":memory:"), job: "job" });
const calling =
  (paid) =>
  ({ row }, { call }) =>
    call(paid, row.n);
const failure = (fields) => Promise.reject(Object.assign(new Error("refused"), fields));

/** The times at which the step's attempts began, and how the run ended. */
async function timed(count, options, work, loop = { concurrency: count }, runOptions = {}, mapOptions = {}) {
  const times = [];
  const { paid } = counted(options, (...given) => (times.push(run.clock.now()), work(...given, run.clock)));
  const run = onFakeClock(rowLoop(count, calling(paid), loop, mapOptions).build(), runOptions);
  const error = await run.result.then(
    () => undefined,
    (thrown) => thrown,
  );
  return { times, error, run };
}
const taking = (milliseconds) => (n, _context, _number, clock) =>
  new Promise((done) => clock.after(milliseconds, () => done(n)));

test("a quota lets so much start in any period, by weight, and so many be under way", async () => {
  const counts = await timed(7, { quota: quota({ count: 3, per: "1m" }) }, (n) => n);
  assert.equal(counts.times, [0, 0, 0, 60_000, 60_000, 60_000, 120_000]);
  const weights = await timed(4, { quota: quota({ count: 4, per: 100, weigh: (n) => n + 1 }) }, (n) => n);
  assert.equal(weights.times, [0, 0, 100, 200]);
  const both = await timed(
    5,
    { quota: [quota({ concurrency: 2 }), quota({ count: 3, per: 100 })] },
    taking(10),
  );
  assert.equal(both.times, [0, 0, 10, 100, 100]);
  const heavy = await timed(1, { quota: quota({ count: 4, per: 100, weigh: () => 5 }) }, (n) => n);
  assert.match(heavy.error.message, /weighs 5, more than its quota's whole count of 4/);
});

test("snippets that hog the thread neither lose their turns nor crowd a window", async () => {
  const limit = { count: 3, per: 100 };
  for (const kind of ["quota", "rate"]) {
    const starts = [];
    const work = (n) => {
      starts.push([n, run.clock.now()]);
      run.spend(n === 3 ? 90 : 10);
      return n;
    };
    const flow =
      kind === "quota"
        ? rowLoop(9, calling(counted({ quota: quota(limit) }, work).paid), { concurrency: 9 })
        : rowLoop(9, ({ row }) => work(row.n), { concurrency: 9 }, { rate: limit });
    const run = onFakeClock(flow.build());
    await run.result;
    assert.equal(starts, [...[0, 10, 20, 100, 190, 200, 210, 290, 300].entries()], kind);
  }
});

test("turns that come during a pause do not crowd the window after it", async () => {
  const times = [];
  const flow = range(6).each(() => void times.push(run.clock.now()), {
    concurrency: 6,
    rate: { count: 2, per: 100 },
  });
  const run = onFakeClock(flow.build());
  await new Promise((paused) => run.clock.after(50, () => paused(run.execution.pause())));
  await new Promise((later) => run.clock.after(950, later));
  run.execution.resume();
  await run.result;
  assert.equal(times, [0, 0, 1000, 1000, 1100, 1100]);
});

test("a run that is stopping keeps no turns from the others", async () => {
  const shared = new RunLedger(realClock);
  const [stopping, limits] = [new RunLedger(realClock), quota({ count: 2, per: "1s" }).limits];
  const shares = [{ limits, weight: 2 }];
  const first = shared.enter(shares, true);
  stopping.enter(shares, true);
  await stopping.halt();
  await shared.leave(first.number, { unused: true });
  assert.is(shared.enter(shares, true).verdict, "go");
});

test("runs share a quota, and one that is cancelled gives its places back", async () => {
  let [underWay, most] = [0, 0];
  const shared = quota({ concurrency: 2 });
  const { paid } = counted({ quota: shared }, async () => {
    most = Math.max(most, ++underWay);
    await new Promise((done) => setTimeout(done, 1));
    return underWay--;
  });
  const stop = new AbortController();
  const hangs = counted(
    { quota: shared },
    (_, __, number) => new Promise(() => number === 2 && stop.abort()),
  );
  await errorOf(rowLoop(5, calling(hangs.paid), { concurrency: 5 }).run({ signal: stop.signal }));
  await Promise.all([1, 2].map(() => rowLoop(6, calling(paid), { concurrency: 6 }).run()));
  assert.is(most, 2);
});

test("reused calls take nothing of a quota", async () => {
  const [job, options] = [inMemory(), { quota: quota({ count: 1, per: "1h" }) }];
  const work = (n) => n;
  await timed(3, options, work, undefined, job);
  const { run, times } = await timed(3, options, work, undefined, job);
  assert.equal([times, run.clock.now()], [[], 0]);
});

test("a Retry-After holds back the whole quota, and the wait is never shorter than the backoff", async () => {
  const options = { retry: 2, quota: quota({ concurrency: 1 }) };
  const first = (fields) => (n, _, number) => (number === 1 ? failure(fields) : n);
  assert.equal(
    (await timed(3, options, first({ status: 429, headers: { "Retry-After": "30" } }))).times,
    [0, 30_000, 30_000, 30_000],
  );
  assert.equal((await timed(1, options, first({ retryAfter: 5 }))).times, [0, 1000]);
  assert.equal((await timed(1, options, first({ retryAfter: "2m" }))).times, [0, 120_000]);
});

test("a wait beyond both an hour and maxDelay is final, and says so", async () => {
  const work = (n, _, number) => (number === 1 ? failure({ retryAfter: "7200" }) : n);
  const { times, error } = await timed(1, { retry: 3 }, work);
  assert.equal(times, [0]);
  assert.match(error.message, /asks to wait 120 minutes, beyond both an hour and "maxDelay"/);
  assert.equal((await timed(1, { retry: { attempts: 3, maxDelay: "3h" } }, work)).times, [0, 7_200_000]);
});

test("a client's error is final unless it may pass, or says that it is retryable", async () => {
  const cases = [
    ...[400, 401, 404, 422, 499].map((status) => [{ status }, 1]),
    ...[408, 409, 425, 429, 500, 503].map((status) => [{ status }, 2]),
    [{ status: 401, retryable: true }, 2],
    [{ status: 503, retryable: false }, 1],
    [{ isRetryable: false }, 1],
    [{ cause: new Response(null, { status: 403 }) }, 1],
  ];
  for (const [fields, attempts] of cases)
    assert.is(
      (await timed(1, { retry: 2 }, () => failure(fields))).times.length,
      attempts,
      JSON.stringify(fields),
    );
});

test("a timeout ends one attempt of a call, and a row's timeout does not count waiting", async () => {
  const signals = [];
  const work = (n, { signal }, number) => (signals.push(signal), number === 1 ? new Promise(() => {}) : n);
  const { times, error } = await timed(1, { retry: 2, timeout: "5s" }, work);
  assert.equal(
    [times, error, signals[0].reason.name, signals[1].aborted],
    [[0, 6000], undefined, "TimeoutError", false],
  );
  const queued = await timed(
    3,
    { quota: quota({ count: 1, per: "1m" }) },
    (n) => n,
    undefined,
    {},
    { timeout: "1s" },
  );
  assert.equal([queued.times, queued.error], [[0, 60_000, 120_000], undefined]);
});

test("a pause comes to rest while calls wait, and none starts until the resume", async () => {
  for (const concurrency of [undefined, 3]) {
    const { paid, attempts } = counted({ retry: { attempts: 2, delay: "1h" } }, (n, { attempt }) =>
      attempt === 1 ? failure({}) : n,
    );
    const run = onFakeClock(rowLoop(3, calling(paid), { concurrency }).build());
    await new Promise((paused) =>
      run.execution.events$.subscribe(
        ({ type }) =>
          type === "retrying" &&
          attempts.length === 1 + 2 * Number(Boolean(concurrency)) &&
          paused(run.execution.pause()),
      ),
    );
    const before = attempts.length;
    while (run.timers.size > 0) await new Promise(setImmediate);
    assert.equal([run.execution.status, attempts.length], ["paused", before]);
    run.execution.resume();
    await run.result;
    assert.is(attempts.length, 6);
  }
});

test("on map and filter, retry, timeout and rate hold for each row", async () => {
  const seen = [];
  function snippet({ row, attempt }) {
    seen.push([row.n, attempt, run.clock.now()]);
    if (row.n === 1 && attempt === 1) return new Promise(() => {});
    return row.n === 2 && attempt === 1 ? failure({}) : row.n !== 0;
  }
  const policy = { retry: { attempts: 2, delay: 0 }, timeout: 5, rate: { count: 2, per: 100 } };
  let run;
  for (const flow of [range(3).map({ v: snippet }, policy), range(3).filter(snippet, policy)]) {
    run = onFakeClock(flow.build());
    await run.result;
    assert.equal(seen.splice(0), [
      [0, 1, 0],
      [1, 1, 0],
      [1, 2, 100],
      [2, 1, 100],
      [2, 2, 200],
    ]);
  }
  const error = await errorOf(
    range(2000)
      .map({ v: ({ row }) => (row.n < 1500 ? 1 : failure({})) }, { retry: policy.retry })
      .run(),
  );
  assert.equal([error.row, error.attempts], [1500, 2]);
  const mixed = await range(1200)
    .map({ v: ({ row }) => (row.n < 600 ? row.n : 0.5) }, { retry: 2 })
    .run();
  assert.equal(column(mixed).slice(599, 601), [599, 0.5]);
});

for (const [name, loop, withStore] of [
  ["one at a time", {}, false],
  ["in lanes that skip", { concurrency: 4, onError: "skip" }, false],
  ["in lanes, with a store", { concurrency: 4 }, true],
] as const) {
  test(`a budget holds over all runs, and what was under way is kept: ${name}`, async () => {
    const { paid, attempts } = counted(
      { cost: () => 0.1 },
      (n) => new Promise((done) => setTimeout(done, n % 3, n)),
    );
    const flow = rowLoop(30, calling(paid), loop);
    const [job, folder] = [inMemory(), temporaryFolder()];
    const run = (budget) => flow.run({ ...job, budget, store: withStore ? icebergStore(folder) : undefined });
    const error = await errorOf(run(1));
    const made = attempts.length;
    assert.instance(error, WaitingError);
    assert.ok(made >= 10 && made < 10 + (loop.concurrency ?? 1), `${made} calls`);
    assert.equal([error.reason, Object.values(error.partial)[0].numRows], ["budget", made]);
    assert.equal([(await errorOf(run(1))).reason, attempts.length], ["budget", made]);
    assert.is((await job.journal.jobs())[0].done, made);
    assert.equal([column(await run(5)), attempts.length], [Array.from({ length: 30 }, (_, n) => n), 30]);
  });
}

test("a budget stops calls that queue for a quota, and those of a loop's own snippets", async () => {
  const queued = await timed(
    9,
    { cost: () => 1, quota: quota({ count: 2, per: "1h" }) },
    taking(5),
    undefined,
    { budget: 2 },
  );
  assert.equal([queued.error.reason, queued.times, queued.run.clock.now()], ["budget", [0, 0], 5]);
  const { paid, attempts } = counted({ cost: () => 1 });
  const flow = range(1).loop({
    initialization: () => ({ n: 0 }),
    output: ({ n }) => [{ n }],
    body: (one) => one,
    update: async ({ n }, { call }) => ({ n: await call(paid, n).catch(() => 0) }),
    condition: () => true,
  });
  assert.equal([(await errorOf(flow.run({ budget: 3 }))).reason, attempts.length], ["budget", 3]);
});

test("with several workers, a spent budget abandons no call that is under way", async () => {
  const { paid, attempts } = counted(
    { cost: () => 1 },
    (n) => new Promise((done) => setTimeout(done, n === 2 ? 30 : 0, n)),
  );
  const flow = input("rows").map({ v: calling(paid) }, { workers: 2 });
  async function* rows() {
    yield tableFromArrays({ n: [0, 1] });
    yield tableFromArrays({ n: [2] });
  }
  const job = inMemory();
  await errorOf(flow.run({ ...job, budget: 1, inputs: { rows: rows() } }));
  await flow.run({ ...job, inputs: { rows: rows() } });
  assert.is(attempts.length, 3);
});

test("a failure that ends the run lets other lanes' calls finish, and starts no more", async () => {
  const job = inMemory();
  let [isDown, failNow, failed] = [true, undefined, undefined];
  const attemptEnded = new Promise((resolve) => (failed = resolve));
  const { paid, attempts } = counted({}, (n, _, number) => {
    if (!isDown) return n;
    if (number === 4) queueMicrotask(() => failNow());
    return n === 0
      ? new Promise((_, reject) => (failNow = () => reject(new Error("no"))))
      : attemptEnded.then(() => n);
  });
  const flow = rowLoop(6, calling(paid), { concurrency: 4 });
  const execution = flow.start(job);
  execution.events$.subscribe(({ outcome }) => outcome === "failed" && setTimeout(() => failed(), 20));
  assert.equal([(await errorOf(execution.result)).step, attempts.length], ["paid", 4]);
  isDown = false;
  assert.is((await flow.run(job)).steps.paid.reused, 3);
});

test("stop lets the calls under way finish, and leaves the job interrupted", async () => {
  const job = inMemory();
  let stopped;
  const { paid, attempts } = counted({}, (n, _, number) => {
    if (number === 3) stopped = execution.stop();
    return new Promise((done) => setTimeout(done, 5, n));
  });
  const flow = rowLoop(9, calling(paid), { concurrency: 3 });
  const execution = flow.start(job);
  assert.is((await errorOf(execution.result)).name, "AbortError");
  await stopped;
  assert.is((await job.journal.jobs())[0].status, "interrupted");
  assert.equal([(await flow.run(job)).steps.paid.reused, attempts.length], [3, 9]);
});

test.run();
