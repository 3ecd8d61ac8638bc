// However a run ends, its error, its files and its job tell the same story.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { defineOperator, range } from "../../lib/index.ts";
import { openJournal } from "../../lib/journal/index.ts";
import { Journal } from "../../lib/journal/journal.ts";
import { SqliteDatabase } from "../../lib/journal/sqlite.ts";
import { memoryFiles, storeOn } from "../iceberg/memory-files.ts";
import { counted, rowLoop } from "../steps/counted.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { refused, until } from "./by-hand.ts";

/** Its next write or sync fails once `fails` names it. */
class FailingDatabase extends SqliteDatabase {
  fails: "write" | "sync" | undefined;

  override write(work) {
    this.#meet("write");
    return super.write(work);
  }

  override async sync() {
    this.#meet("sync");
  }

  #meet(method) {
    if (this.fails !== method) return;
    this.fails = undefined;
    throw new Error("the disk is full");
  }
}

/** Calls back once the actors have ended, and before the job does. */
const atEnd = (callback) =>
  defineOperator({
    type: "atEnd",
    open(_, { signal }) {
      signal.addEventListener("abort", callback);
      return { batch: (rows) => rows };
    },
  });

async function ended(database, callback, store?) {
  const [journal, directory] = [new Journal(database), temporaryFolder({ "out.csv": "old" })];
  const flow = range(1)
    .write("out.csv")
    .pipe(atEnd(() => callback(journal)));
  const { message } = await refused(flow.run({ journal, job: "job", directory, store }), /./);
  assert.equal(readdirSync(directory), ["out.csv"]);
  return { journal, message, file: readFileSync(join(directory, "out.csv"), "utf8") };
}

test("a completed run keeps its files if the journal cannot record it, and says so", async () => {
  const said =
    'the run has completed, and any files are written, but the job "job" may not show it: the disk is full';
  for (const [fails, status, error] of [
    ["write", "failed", said],
    ["sync", "completed", undefined],
  ] as const) {
    for (const store of [undefined, storeOn(memoryFiles())]) {
      const database = new FailingDatabase(":memory:");
      const { journal, message, file } = await ended(database, () => (database.fails = fails), store);
      const [job] = await journal.jobs();
      assert.equal([file, message, job.status, job.error], ["n\n0\n", said, status, error]);
    }
  }
});

test("so does one whose journal is closed at the last moment", async () => {
  const { message, file } = await ended(new SqliteDatabase(":memory:"), (journal) => void journal.close());
  assert.match(message, /has completed.*has been closed/);
  assert.is(file, "n\n0\n");
});

test("one that has lost its job to another run adds nothing", async () => {
  const database = new SqliteDatabase(":memory:");
  const { message, file } = await ended(database, () =>
    database.write(function* () {
      yield { sql: "update jobs set turn = turn + 1", values: [], gives: "nothing" };
    }),
  );
  assert.equal([message, file], ['the job "job" has been taken from this run by another', "old"]);
});

test("a job that waits does not fail because the journal was away as its run ended", async () => {
  const database = new FailingDatabase(":memory:");
  const journal = new Journal(database);
  const flow = range(1)
    .pipe(atEnd(() => (database.fails = "write")))
    .ask({ ok: "boolean" });
  await refused(flow.run({ journal, job: "job" }), "waits");
  assert.is((await journal.jobs())[0].status, "waiting");
});

test("a cancel outranks a stop, in either order", async () => {
  for (const order of [
    ["stop", "cancel"],
    ["cancel", "stop"],
  ]) {
    const journal = openJournal(":memory:");
    const { paid } = counted({}, () => new Promise(() => order.forEach((method) => execution[method]())));
    const execution = rowLoop(1, ({ row }, { call }) => call(paid, row.n)).start({ journal, job: "job" });
    await refused(execution.result, "cancelled");
    assert.is((await journal.jobs())[0].status, "cancelled");
  }
});

test("a job tells of its latest skip, whichever loop began skipping first", async () => {
  const journal = openJournal(":memory:");
  const skipping = { each: { rows: 1 }, onError: "skip", maxFailures: 9 } as const;
  const failAt = (at, message) => ({
    v: ({ i }) => (at.includes(i) ? Promise.reject(new Error(`${message} ${i}`)) : 1),
  });
  const flow = range(3).loop({
    ...skipping,
    body: (one) =>
      one.map(failAt([0, 2], "outer")).loop({ ...skipping, body: (same) => same.map(failAt([0], "inner")) }),
  });
  await flow.run({ journal, job: "job" });
  assert.is((await journal.jobs())[0].lastSkip, "Error: outer 2");
});

test("a served job whose open question is forgotten asks it again", async () => {
  const journal = openJournal(":memory:");
  const server = await journal.serve({ flows: { flow: range(1).ask({ ok: "boolean" }) } });
  try {
    await server.start("flow", { job: "job" });
    await until(async () => (await journal.jobs())[0].reason === "answers");
    assert.equal(await journal.forget("job"), { calls: 0, questions: 1 });
    await until(async () => (await journal.questions()).length === 1);
  } finally {
    await journal.close();
  }
});

test("closing a journal stops a server that is just starting", async () => {
  let closed;
  const database = new (class extends SqliteDatabase {
    override read(work) {
      queueMicrotask(() => (closed ??= journal.close()));
      return super.read(work);
    }
  })(":memory:");
  const journal = new Journal(database);
  const server = await journal.serve({ flows: { flow: range(1) } });
  await closed;
  await refused(server.start("flow", { job: "job" }), "has been stopped").finally(() => server.stop());
});

test.run();
