// What a journal does for a run, in whichever database. `newJournal` gives an empty one.
import * as assert from "uvu/assert";
import { begin, refused } from "./by-hand.ts";

export function entriesContract(test, newJournal) {
  test("an entry is found by step, version and argument, and is used once in a run", async () => {
    const journal = await newJournal();
    const first = await begin(journal);
    await first.make("x", "0", "a");
    await first.end();
    const second = await begin(journal);
    assert.is(await second.reuse("x", "0", { step: "t" }), undefined);
    assert.is(await second.reuse("x", "0", { version: "2" }), undefined);
    assert.is(await second.reuse("y", "0"), undefined);
    assert.is(await (await begin(journal, "other")).reuse("x", "0"), undefined);
    assert.equal([await second.reuse("x", "7"), await second.reuse("x", "0")], ["a", undefined]);
  });

  test("equal calls are all made, get their own results again, and keep their order when they move", async () => {
    const journal = await newJournal();
    const rerun = async (places) => {
      const run = await begin(journal);
      const results = await Promise.all(places.map((place) => run.reuse("x", place)));
      await run.end();
      return results.join("");
    };
    const first = await begin(journal);
    const keys = await Promise.all(["a", "b", "c"].map((result, at) => first.make("x", `${at}`, result)));
    assert.is(new Set(keys).size, 3);
    await first.end();
    assert.is(await rerun(["2", "0", "1"]), "cab");
    assert.is(await rerun(["5", "6", "7", "8"]), "abc");
    assert.is(await rerun(["7", "6", "5"]), "cba");
  });

  test("a snippet that runs again gets its entry, a retry a new one, and the next run the retry's", async () => {
    const journal = await newJournal();
    const first = await begin(journal);
    await first.make("x", "0", "bad");
    assert.is(await first.reuse("x", "0"), "bad");
    await first.make("x", "0", "good", { attempt: 2 });
    assert.is(await first.reuse("x", "0"), "bad");
    await first.end();
    for (const _ of [1, 2]) {
      const later = await begin(journal);
      assert.is(await later.reuse("x", "0"), "good");
      await later.end();
    }
  });

  test("a key comes again for a call that was not kept, and never once it was", async () => {
    const journal = await newJournal();
    const first = await begin(journal);
    const keys = [(await first.take("x", "0")).key, (await first.take("x", "1")).key];
    await first.end();
    const second = await begin(journal);
    assert.equal([await second.make("x", "1", "b"), await second.make("x", "9", "a")], keys.toReversed());
    await second.end();
    await journal.fork("job", "fork");
    for (const job of ["job", "fork"]) {
      await journal.forget(job);
      const run = await begin(journal, job);
      keys.push(await run.make("x", "0", "c"), await run.make("x", "1", "d"));
      await run.end();
    }
    await journal.remove("job");
    keys.push(await (await begin(journal)).make("x", "0", "e"));
    assert.is(new Set(keys).size, 7);
  });

  test("an entry that is too old is made again, under a new key", async () => {
    const journal = await newJournal();
    const first = await begin(journal);
    const key = await first.make("x", "0", "old");
    assert.is(await first.reuse("x", "0", { maxAge: 0 }), "old");
    await first.end();
    await new Promise((resolve) => setTimeout(resolve, 5));
    const second = await begin(journal);
    assert.is.not(await second.make("x", "0", "new", { maxAge: 1 }), key);
    await second.end();
    assert.is(await (await begin(journal)).reuse("x", "0", { maxAge: 1e9 }), "new");
  });

  test("an edited step is told how many entries it has, unless it has a version or none", async () => {
    const run = await begin(await newJournal());
    const meet = (text, hasVersion = false) =>
      run.open.meetStep({ name: "s", version: "1", hasVersion, text });
    assert.equal([await meet("a"), await meet("b")], [0, 0]);
    await run.make("x", "0", "a");
    await run.take("y", "1");
    assert.equal([await meet("c"), await meet("b"), await meet("c", true), await meet("c")], [1, 0, 0, 0]);
  });

  test("only the last run can be continued, and not after a forget", async () => {
    const journal = await newJournal();
    const first = await begin(journal);
    await first.make("x", "0", "a");
    await first.end();
    const name = first.open.run;
    for (const _ of [1, 2]) {
      const next = await begin(journal);
      assert.equal(
        [await next.open.continue("other"), await next.open.continue(name), next.open.run],
        [false, true, name],
      );
      assert.equal([await next.reuse("x", "1"), await next.reuse("x", "0")], [undefined, "a"]);
      await next.end();
    }
    await journal.forget("job", { from: 5 });
    assert.is(await (await begin(journal)).open.continue(name), false);
  });

  test("forget drops a step's entries from an iteration on, and the cost stays", async () => {
    const journal = await newJournal();
    const calls = ["s", "t"].flatMap((step) => [undefined, 0, 1].map((iteration) => ({ step, iteration })));
    const first = await begin(journal);
    await first.open.meetStep({ name: "s", version: "1", hasVersion: false, text: "" });
    for (const call of calls) await first.make(`${call.iteration}`, "0", "a", { ...call, cost: 0.25 });
    await first.open.spend(1);
    await first.end();
    await refused(journal.forget("job", { steps: "s" }), 'did you mean "step"', "invalid");
    await refused(journal.forget("job", { step: "chat" }), 'no step "chat"', "unknown");
    assert.equal(await journal.forget("job", { step: "s", from: 1 }), { calls: 1, questions: 0 });
    const second = await begin(journal);
    const results = await Promise.all(calls.map((call) => second.reuse(`${call.iteration}`, "0", call)));
    assert.equal([results, second.open.spent], [["a", "a", undefined, "a", "a", "a"], 2.5]);
  });

  test("a running job is refused to a second run, to forget and to remove", async () => {
    const journal = await newJournal();
    const run = await begin(journal);
    await run.make("x", "0", "a");
    assert.is((await refused(begin(journal), `is running, in process ${process.pid}`)).name, "WorkflowError");
    await refused(journal.forget("job"), "is running", "conflict");
    await refused(journal.remove("job"), "is running", "conflict");
    await refused(journal.fork("job", "job"), "already", "conflict");
    for (const method of ["cancel", "forget", "remove", "result", "questions"])
      await refused(journal[method]("nobody"), 'no job "nobody"', "unknown");
    assert.is(await run.reuse("x", "0"), "a");
  });

  test("a cancelled run is told, and still keeps what it has paid for until another has the job", async () => {
    const journal = await newJournal();
    const first = await begin(journal);
    const [early, late] = [await first.take("x", "0"), await first.take("y", "1")];
    await journal.cancel("job");
    assert.equal([first.heard.cancels, (await journal.jobs())[0].status], [1, "cancelled"]);
    await first.open.keep(early.ticket, "a", 0);
    const second = await begin(journal);
    await refused(() => first.open.keep(late.ticket, "b", 0), "taken from this run");
    await refused(first.end("cancelled"), "taken from this run");
    assert.equal([await second.reuse("x", "0"), await second.reuse("y", "1")], ["a", undefined]);
  });

  test("only a run that waits for other answers withdraws a question, which is open again when it is asked", async () => {
    const journal = await newJournal();
    const openAfter = async (ending, asks = false) => {
      const { open } = await begin(journal);
      if (asks) await open.ask({ token: "a1", id: "a", saved: "{}" });
      await open.end({ open: [], error: "it broke", ...ending });
      return (await journal.jobs())[0].questions;
    };
    assert.is(await openAfter({ status: "interrupted" }, true), 1);
    assert.is(await openAfter({ status: "failed" }), 1);
    assert.is(await openAfter({ status: "waiting", reason: "budget" }), 1);
    assert.is(await openAfter({ status: "waiting", reason: "answers" }), 0);
    assert.is(await openAfter({ status: "waiting", reason: "answers", open: ["a1"] }, true), 1);
  });

  test("jobs are listed with their progress, and their names and errors stay text", async () => {
    const journal = await newJournal();
    const name = `'; drop table jobs; -- $1 ? "東京" \u001b`;
    const progress = {
      done: 3,
      total: 4,
      skipped: 1,
      steps: { s: { made: 1, reused: 0, failed: 0, cost: 2 } },
    };
    const run = await begin(journal, name, { budget: 5 });
    run.open.watch(() => progress);
    await run.make("x", "a\0b", "a", { cost: 2, step: "\0\ud800 $1" });
    await run.open.end({ status: "failed", error: "a\0\ud800" });
    await begin(journal, "second");
    const [{ startedAt, endedAt, ...job }, ...others] = await journal.jobs({ status: "failed" });
    const rest = { reason: undefined, flow: undefined, questions: 0, cost: 2, budget: 5, error: "a\0\ud800" };
    assert.equal([job, others], [{ job: name, status: "failed", ...progress, ...rest }, []]);
    assert.ok(startedAt <= endedAt);
    assert.equal(
      (await journal.jobs()).map(({ status }) => status),
      ["failed", "running"],
    );
    await refused(begin(journal, "a\0b"), "without NUL");
    await refused(journal.jobs({ status: "done" }), "must be one of");
  });
}
