// What users do with a journal's jobs, in whichever database. `newJournal` gives an empty one.
import { setTimeout as sleep } from "node:timers/promises";
import * as assert from "uvu/assert";
import { input, range, step } from "../../lib/index.ts";
import { begin, refused, until } from "./by-hand.ts";

const approvals = (count, options = {}) =>
  range(count).each(async ({ n }, { ask }) => ask({ ok: "boolean" }, { about: { n }, ...options }), {
    concurrency: 4,
  });

const statusOf = async (journal, job) => (await journal.jobs({ job }))[0].status;
const reaches = (journal, job, status) => until(async () => (await statusOf(journal, job)) === status);

export function jobsContract(test, newJournal) {
  test("a question is answered once, by its token and with its types", async () => {
    const journal = await newJournal();
    const run = (job = "job") => approvals(2).run({ journal, job });
    const { questions } = await refused(run(), "waits");
    assert.equal(
      (await journal.questions()).toSorted((a, b) => a.id.localeCompare(b.id)),
      questions,
    );
    const [{ status, reason, questions: open }] = await journal.jobs();
    assert.equal([status, reason, open], ["waiting", "answers", 2]);
    const [first, second] = questions.map(({ token }) => token);
    await refused(journal.answer("0".repeat(32), { ok: true }), "no question has the token", "unknown");
    await refused(journal.answer(first, { ok: "yes" }), "true or false", "invalid");
    await refused(journal.result("job"), "has completed", "conflict");
    const before = await journal.jobs();
    await refused(approvals(2).run({ journal, job: "job", answers: { nothing: { ok: true } } }), "nothing");
    assert.equal(await journal.jobs(), before);
    await journal.answer(first, { ok: true });
    await refused(journal.answer(first, { ok: false }), "answered already", "conflict");
    await journal.answer(second, { ok: false });
    const rows = [
      { n: 0, ok: true },
      { n: 1, ok: false },
    ];
    assert.equal([(await run()).rows, await journal.result("job")], [rows, { rows }]);

    await journal.fork("job", "fork");
    assert.equal(await journal.forget("fork", { from: 1 }), { calls: 0, questions: 1 });
    assert.equal(
      (await refused(run("fork"), "waits")).questions.map((each) => each.rows),
      [[{ n: 1 }]],
    );
    const [{ token }] = await journal.questions("fork");
    await journal.cancel("fork");
    await refused(journal.answer(token, { ok: true }), "withdrawn", "conflict");
    assert.equal([(await run()).rows, await journal.questions()], [rows, []]);
  });

  test("an answer and a cancel reach a job that is running", async () => {
    const journal = await newJournal();
    const start = (job) => approvals(1).run({ journal, job, onAsk: () => new Promise(() => {}) });
    const [answered, cancelled] = [start("a"), refused(start("b"), "cancelled")];
    await until(async () => (await journal.questions()).length === 2);
    await journal.answer((await journal.questions("a"))[0].token, { ok: true });
    await journal.cancel("b");
    assert.equal((await answered).rows, [{ n: 0, ok: true }]);
    await cancelled;
    assert.equal([await statusOf(journal, "a"), await statusOf(journal, "b")], ["completed", "cancelled"]);
    await refused(journal.cancel("a"), "has completed already", "conflict");
  });

  test("a backtest is forked and forgotten from iteration 29: only the rest is made, and the first job stays", async () => {
    const journal = await newJournal();
    let [made, fee] = [[], 5];
    const trade = step("trade", ({ day, cash }) => (made.push(day), cash + 1 - (day >= 29 ? fee : 0)));
    const backtest = range(40).loop({
      each: { rows: 1 },
      initialization: () => ({ cash: 100 }),
      body: (day) => day.map({ after: ({ row, cash }, { call }) => call(trade, { day: row.n, cash }) }),
      resultAs: "traded",
      update: ({ traded }) => ({ cash: traded.get(0).after }),
    });
    const run = async (job) => ((made = []), (await backtest.run({ journal, job })).rows.at(-1).after);
    assert.is(await run("first"), 85);
    await journal.fork("first", "mended");
    assert.equal(await journal.forget("mended", { from: 29 }), { calls: 11, questions: 0 });
    fee = 0;
    assert.equal([await run("mended"), made], [140, Array.from({ length: 11 }, (_, at) => 29 + at)]);
    assert.equal([await run("first"), made], [85, []]);
  });

  test("a server goes on when answers come or questions expire, and a late answer is refused", async () => {
    const journal = await newJournal();
    const flows = {
      patient: approvals(3),
      hasty: approvals(1, { timeout: "300ms", otherwise: { ok: false } }),
    };
    const server = await journal.serve({ flows });
    await server.start("patient", { job: "a" });
    await until(async () => (await journal.jobs())[0].reason === "answers");
    await Promise.all((await journal.questions()).map(({ token }) => journal.answer(token, { ok: true })));
    await reaches(journal, "a", "completed");
    assert.equal(
      (await journal.result("a")).rows.map(({ ok }) => ok),
      [true, true, true],
    );

    await server.start("hasty", { job: "b" });
    await reaches(journal, "b", "completed");
    assert.equal((await journal.result("b")).rows, [{ n: 0, ok: false }]);

    const { open } = await begin(journal, "c");
    await open.ask({ token: "c1", id: "c", saved: "{}", timeout: 1 });
    await until(async () => (await journal.jobs({ job: "c" }))[0].questions === 0);
    await refused(journal.answer("c1", { ok: true }), "has expired", "conflict");
    assert.is((await open.settle("c1", "{}")).isExpired, true);
  });

  /** A served job of three questions, whose snippet notes each row that it runs for. */
  async function staying(journal, options = {}) {
    const ran = [];
    const flow = range(3).each(
      async ({ n }, { ask }) => {
        // A run stays in proportion to the time that it took.
        if (ran.push(n) === 1) await sleep(300);
        return ask({ ok: "boolean" }, { about: { n } });
      },
      { concurrency: 2 },
    );
    const server = await journal.serve({ flows: { flow, other: range(1) }, ...options });
    await server.start("flow", { job: "a" });
    const waits = () => until(async () => (await journal.jobs())[0].reason === "answers");
    await waits();
    const questions = await journal.questions();
    const answer = (n) => journal.answer(questions.find(({ rows }) => rows[0].n === n).token, { ok: true });
    ran.length = 0;
    return { flow, server, ran, waits, answer };
  }

  test("an answer to a served job that waits runs its own iteration, and no other", async () => {
    const journal = await newJournal();
    const { ran, waits, answer } = await staying(journal);
    for (const n of [2, 0]) {
      await answer(n);
      await until(() => ran.includes(n));
      await waits();
    }
    await answer(1);
    await reaches(journal, "a", "completed");
    assert.equal([ran, (await journal.result("a")).rows.length], [[2, 0, 1], 3]);
  });

  test("a run that stays for answers keeps nobody from its job or its place", async () => {
    const ways = {
      "another job": async (journal, { server }) => {
        await server.start("other", { job: "b" });
        await reaches(journal, "b", "completed");
      },
      "a run by hand": (journal, { flow }) => refused(flow.run({ journal, job: "a" }), "waits"),
      "a new start": (_, { server }) => server.start("flow", { job: "a" }),
      forget: (journal) => journal.forget("a", { from: 3 }),
      "a deploy": async (journal, { server, flow }) => {
        await server.stop();
        assert.is(await statusOf(journal, "a"), "waiting");
        await journal.serve({ flows: { flow } });
      },
    };
    for (const [name, interfere] of Object.entries(ways)) {
      const journal = await newJournal();
      const served = await staying(journal, { concurrency: 1 });
      await interfere(journal, served);
      for (const n of [0, 1, 2]) await served.answer(n);
      await reaches(journal, "a", "completed");
      assert.is((await journal.result("a")).rows.length, 3, name);
      await journal.close();
    }
  });

  test("a server that stops keeps the calls under way, and the next goes on with the same parameters and inputs", async () => {
    const journal = await newJournal();
    const made = [];
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const times = step("times", async ([x, by]) => (made.push(x), await held, x * by));
    const flow = input("rows")
      .parameters({ by: { type: "integer" } })
      .loop({
        each: { rows: 1 },
        body: (one) => one.map({ y: ({ row, by }, { call }) => call(times, [row.x, by]) }),
      });
    const first = await journal.serve({ flows: { flow }, concurrency: 1 });
    await first.start("flow", { job: "a", parameters: { by: 2 }, inputs: { rows: [{ x: 1 }, { x: 2 }] } });
    await first.start("flow", { job: "b", parameters: { by: 3 }, inputs: { rows: [{ x: 3 }].values() } });
    await until(() => made.length > 0);
    await refused(
      first.start("flow", { job: "a", parameters: { by: 2 }, inputs: { rows: [] } }),
      "is running",
      "conflict",
    );
    const stopped = first.stop();
    setTimeout(() => release(), 10);
    await stopped;
    const left = (await journal.jobs()).map(({ status, reason }) => reason ?? status);
    assert.equal([left, made], [["interrupted", "server"], [1]]);

    await Promise.all([1, 2].map(() => journal.serve({ flows: { flow } })));
    for (const job of ["a", "b"]) await reaches(journal, job, "completed");
    const results = await Promise.all(
      ["a", "b"].map(async (job) => (await journal.result(job)).rows.map(({ y }) => y)),
    );
    assert.equal(
      [results, made.toSorted((a, b) => a - b)],
      [
        [[2, 4], [9]],
        [1, 2, 3],
      ],
    );
  });

  test("a server refuses what it could not run or keep, and tells why a job failed", async () => {
    const journal = await newJournal();
    const flow = input("rows")
      .parameters({ key: { type: "text", secret: true, default: null } })
      .map({ y: () => assert.unreachable("it broke") });
    const server = await journal.serve({ flows: { flow } });
    const start = (more, name = "flow") =>
      server.start(name, { job: "a", inputs: { rows: [{ x: 1 }] }, ...more });
    function* endless() {
      for (;;) yield { x: "x".repeat(100_000) };
    }
    await refused(start({}, "flwo"), 'did you mean "flow"', "unknown");
    await refused(start({ parameters: { kye: "a" } }), "unknown parameter");
    await refused(start({ parameters: { key: "hunter2" } }), "is secret", "invalid");
    await refused(start({ inputs: { rows: endless() } }), "may take 16 MB", "invalid");
    assert.equal(await journal.jobs(), []);
    await start();
    await reaches(journal, "a", "failed");
    assert.match((await journal.jobs())[0].error, "it broke");
  });
}
