import { Readable } from "node:stream";
import { tableFromArrays } from "apache-arrow";
import { test } from "uvu";
import * as assert from "uvu/assert";
import * as v from "valibot";
import { Decimal, input, quota, range, step, values } from "../../lib/index.ts";
import { openJournal } from "../../lib/journal/index.ts";
import { column, counted, errorOf, rowLoop } from "./counted.ts";

const inMemory = (job = "job") => ({ journal: openJournal(":memory:"), job });
const rowsOf = (keys) => values(keys.map((n) => ({ n })));
const once = (snippet, options = {}) => range(1).map({ v: snippet }, options);
const soon = { attempts: 3, delay: 0 };

test("a later run calls only for rows that are new or edited, wherever the others have moved", async () => {
  const { paid, attempts } = counted({}, (n) => n * 10);
  const job = inMemory();
  const run = (keys) =>
    rowLoop(rowsOf(keys), ({ row }, { call }) => call(paid, row.n), { concurrency: 3 }).run(job);
  assert.equal((await run([1, 2, 3, 4])).steps, { paid: { made: 4, reused: 0, failed: 0, cost: 0 } });
  const later = await run([9, 4, 3, 7, 1]);
  assert.equal(column(later), [90, 40, 30, 70, 10]);
  assert.equal(later.steps.paid, { made: 2, reused: 3, failed: 0, cost: 0 });
  assert.equal(
    attempts
      .slice(4)
      .map(({ argument }) => argument)
      .toSorted((a, b) => a - b),
    [7, 9],
  );
});

test("only the rows that failed are called again", async () => {
  let isDown = true;
  const { paid } = counted({}, (n) => (isDown && n % 5 === 1 ? Promise.reject(new Error("503")) : n));
  const flow = rowLoop(10, ({ row }, { call }) => call(paid, row.n), { onError: "skip" });
  const job = inMemory();
  assert.equal((await flow.run(job)).steps.paid, { made: 8, reused: 0, failed: 2, cost: 0 });
  assert.is((await job.journal.jobs())[0].lastSkip, "Error: 503");
  isDown = false;
  assert.equal((await flow.run(job)).steps.paid, { made: 2, reused: 8, failed: 0, cost: 0 });
});

test("equal calls are all made, with keys of their own, and each comes back to its place", async () => {
  const { paid, attempts } = counted();
  const flow = range(3).map({
    v: (_, { call }) => Promise.all([call(paid, "same"), call(paid, "same")]),
    w: (_, { call }) => call(paid, "same"),
  });
  const job = inMemory();
  const { rows } = await flow.run(job);
  assert.is(new Set(attempts.map(({ key }) => key)).size, 9);
  assert.equal((await flow.run(job)).rows, rows);
  assert.is(attempts.length, 9);
  await flow.run({ ...job, job: "another" });
  assert.is(new Set(attempts.map(({ key }) => key)).size, 18);
});

test("a row's retry calls again as it would without a journal, and a later run has its last result", async () => {
  const { paid, attempts } = counted();
  const flow = once(
    async (_, { call }) => ((await call(paid, "x")) < 3 ? Promise.reject(new Error("no")) : "third"),
    { retry: soon },
  );
  const job = inMemory();
  assert.equal(
    [column(await flow.run(job)), column(await flow.run(job)), attempts.length],
    [["third"], ["third"], 3],
  );
});

test("a value comes back as it went in, on the first run as on the next, and keys may come in any order", async () => {
  const make = () => ({
    big: 2n ** 70n,
    when: new Date(5),
    money: new Decimal(150n, 2),
    bytes: new Uint8Array([0, 255]),
    odd: [NaN, -0, undefined, "\0\ud800"],
    map: new Map([[1, new Set(["a"])]]),
    shapes: [{ a: 1 }, { b: null }],
  });
  const { paid, attempts } = counted({}, make);
  const job = inMemory();
  const table = tableFromArrays({ a: [1, 2] });
  for (const argument of [
    { a: 1, b: { c: 2, d: table } },
    { b: { d: table.slice(0, 1).concat(table.slice(1)), c: 2 }, a: 1 },
  ])
    await once(async (_, { call }) => (assert.equal(await call(paid, argument), make()), 1)).run(job);
  assert.is(attempts.length, 1);
});

test("arguments that differ in any way are different calls", async () => {
  const { paid, attempts } = counted();
  const job = inMemory();
  const all = [
    1,
    "1",
    1n,
    [1],
    { 0: 1 },
    null,
    undefined,
    {},
    { a: undefined },
    [],
    0,
    -0,
    new Date(1),
    new Set([1]),
    ["a,b"],
    ["a", "b"],
  ];
  for (const argument of all) await once((_, { call }) => call(paid, argument)).run(job);
  assert.is(attempts.length, all.length);
});

test("an attempt gets the argument as it was at the call", async () => {
  const seen = [];
  const { paid } = counted({ retry: soon, quota: quota({ concurrency: 1 }) }, async (list, { attempt }) => {
    seen.push(list.join());
    if (attempt === 1) throw new Error(`pushed ${list.push("spoilt")}`);
  });
  await once((_, { call }) => {
    const list = [];
    return Promise.all([1, 2].map((n) => (list.push(n), call(paid, list)))).then(() => 1);
  }).run();
  assert.equal(seen.map(String).toSorted(), ["1", "1", "1,2", "1,2"]);
});

test("what cannot be kept fails by name, without a retry, with a journal and without", async () => {
  for (const options of [{}, inMemory()]) {
    const { paid, attempts } = counted({ retry: soon }, () => ({ client: new AbortController() }));
    const result = await errorOf(once((_, { call }) => call(paid, 1), { retry: soon }).run(options));
    assert.match(result.message, /step "paid": its result cannot be kept: .*AbortController/);
    const argument = await errorOf(once((_, { call }) => call(paid, { f() {} })).run(options));
    assert.match(argument.message, /step "paid": its argument must be data, but it holds a function/);
    assert.is(attempts.length, 1);
  }
});

test("a result that does not fit is a failed attempt that costs, and the retry has the same key and sees why", async () => {
  const output = v.object({ label: v.picklist(["yes", "no"]) });
  const { paid, attempts } = counted(
    { retry: soon, output, cost: ({ dollars }) => dollars },
    (_, { attempt }) => ({
      label: attempt === 1 ? "maybe" : "no",
      dollars: 2,
    }),
  );
  const job = inMemory();
  const result = await once((_, { call }) => call(paid, 1)).run(job);
  assert.equal(
    [column(result), result.steps.paid],
    [[{ label: "no" }], { made: 1, reused: 0, failed: 0, cost: 4 }],
  );
  assert.match(attempts[1].lastError.message, /does not fit "output": label: .*"maybe"/);
  assert.equal([attempts[0].lastError, attempts[0].key], [undefined, attempts[1].key]);
  assert.is((await job.journal.jobs())[0].cost, 4);
});

test("a snippet catches the step's own error, and an uncaught one names the step and its attempts", async () => {
  const thrown = new Error("busy", { cause: new Error("ECONNREFUSED") });
  const { paid } = counted({ retry: soon }, () => Promise.reject(thrown));
  assert.equal(column(await once((_, { call }) => call(paid, 1).catch((error) => error === thrown)).run()), [
    true,
  ]);
  const error = await errorOf(once((_, { call }) => call(paid, 1)).run());
  assert.match(error.message, /row 0, step "paid", after 3 attempts: Error: busy .*ECONNREFUSED/);
  assert.equal([error.step, error.attempts, error.cause], ["paid", 3, thrown]);
});

test("an edited step fails the run, uncaught and unskipped, until it has a version", async () => {
  const job = inMemory();
  const run = (paid) =>
    rowLoop(3, ({ row }, { call }) => call(paid, row.n).catch(() => -1), {
      onError: "skip",
      maxFailures: 9,
    }).run(job);
  await run(step("paid", (n: number) => n));
  const edited = (options) => step("paid", (n: number) => n + 100, options);
  assert.match(
    (await errorOf(run(edited({})))).message,
    /3 of its calls.*version: 1 to keep them, or version: 2/,
  );
  assert.equal(column(await run(edited({ version: 1 }))), [0, 1, 2]);
  assert.equal(column(await run(edited({ version: 2 }))), [100, 101, 102]);
});

test("two functions cannot share a name", async () => {
  const [one, other] = [step("same", () => 1), step("same", () => 2)];
  const later = () => new Promise(setImmediate);
  const flow = once(async (_, { call }) => (await call(one), await later(), call(other)));
  const error = await errorOf(flow.run());
  assert.match(error.message, /step "same": two different functions/);
});

test("entries older than maxAge are made again, under a new key", async () => {
  const job = inMemory();
  const keys = [];
  for (const maxAge of ["7d", "7d", 0]) {
    const { paid, attempts } = counted({ maxAge });
    const ended = Date.now();
    while (Date.now() === ended) await Promise.resolve();
    await once((_, { call }) => call(paid, 1)).run(job);
    keys.push(...attempts.map(({ key }) => key));
  }
  assert.equal([keys.length, new Set(keys).size], [2, 2]);
});

test("a step cannot call a step or ask, but may start a run that does", async () => {
  const { paid } = counted();
  for (const use of [({ call }) => call(paid, 1), ({ ask }) => ask({ ok: "boolean" })]) {
    const flow = once((_, context) =>
      context.call(step("outer", async () => (await Promise.resolve(), use(context)))),
    );
    assert.match((await errorOf(flow.run())).message, /step "outer": a step cannot call a step or ask/);
  }
  const starts = step("outer", async () => column(await once((_, { call }) => call(paid, 1)).run()));
  assert.equal(column(await once((_, { call }) => call(starts)).run()), [[1]]);
});

test("calls under way when their snippet fails or returns are finished and kept", async () => {
  const { paid, attempts } = counted({}, (n) =>
    n === 0 ? Promise.reject(new Error("no")) : new Promise((done) => setTimeout(done, 20, n)),
  );
  const job = inMemory();
  await errorOf(once((_, { call }) => Promise.all([0, 1, 2].map((n) => call(paid, n)))).run(job));
  await once((_, { call }) => (void call(paid, 3), 1)).run(job);
  const { steps } = await once((_, { call }) => Promise.all([1, 2, 3].map((n) => call(paid, n)))).run(job);
  assert.equal([steps.paid.reused, attempts.length], [3, 4]);
});

test("a snippet that runs again makes no call twice, although its calls come in another order", async () => {
  let overtake;
  const overtaken = new Promise((resolve) => (overtake = resolve));
  const { paid, attempts } = counted({}, (name) =>
    name === "slow" ? overtaken : name === "after fast" && overtake(),
  );
  const flow = range(2).map({
    v: async ({ row }, { call, ask }) => {
      if (row.n > 0) return true;
      await Promise.all(
        ["slow", "fast"].map((name) => call(paid, name).then(() => call(paid, `after ${name}`))),
      );
      return (await ask({ ok: "boolean" })).ok;
    },
  });
  assert.is((await errorOf(flow.run(inMemory()))).name, "WaitingError");
  assert.equal(
    attempts.map(({ argument }) => argument),
    ["slow", "fast", "after fast", "after slow"],
  );
});

test("with onAsk nothing parks, so a journal leaves an input to stream", async () => {
  const { paid, attempts } = counted();
  function* untilCalled() {
    for (let n = 0; n < 100_000 && attempts.length === 0; n++) yield { n };
    assert.ok(attempts.length > 0, "the whole input was read first");
  }
  const flow = input("rows").map({ v: ({ row }, { call }) => call(paid, row.n) });
  const { rows } = await flow.run({
    ...inMemory(),
    onAsk: () => ({}),
    inputs: { rows: Readable.from(untilCalled()) },
  });
  assert.is(rows.length, attempts.length);
});

test("a loop's own snippets call steps too", async () => {
  const { paid, attempts } = counted({}, (page) => (page < 2 ? page + 1 : null));
  const flow = range(1).loop({
    initialization: () => ({ page: 0 }),
    output: ({ page }) => [{ v: page }],
    body: (one) => one,
    update: async ({ page }, { call }) => ({ page: await call(paid, page) }),
    condition: ({ page }) => page !== null,
  });
  const job = inMemory();
  assert.equal(
    [column(await flow.run(job)), column(await flow.run(job)), attempts.length],
    [[0, 1, 2], [0, 1, 2], 3],
  );
});

test("mistakes in a step, a quota or the options are refused by name", async () => {
  const run = () => 1;
  assert.throws(() => step(run), /takes a name and a function/);
  assert.throws(() => step("s", run, { retries: 3 }), /step "s": unknown key "retries"/);
  assert.throws(() => step("s", run, { timeout: "5 minutes" }), /step "s": "timeout"/);
  assert.throws(() => step("s", run, { quota: { count: 1 } }), /expected quota\(/);
  assert.throws(() => quota({ count: 5 }), /"count" and "per" go together/);
  assert.match((await errorOf(once((_, { call }) => call(run)).run())).message, /it takes a step/);
  assert.match((await errorOf(range(1).run({ journal: openJournal(":memory:") }))).message, /needs "job"/);
  assert.match((await errorOf(range(1).run({ job: "a" }))).message, /needs "journal"/);
  const uncounted = step("s", run, { cost: ({ dollars }) => dollars });
  assert.match(
    (await errorOf(once((_, { call }) => call(uncounted)).run())).message,
    /"cost" must give a number.*undefined/,
  );
});

test.run();
