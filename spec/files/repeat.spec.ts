// One path that is written more than once, and faults of `write` that no loop may skip.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { isFatal } from "../../actors/fatal.ts";
import { icebergStore } from "../../lib/iceberg/index.ts";
import { range, read } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { contextIn, rejects, writePath } from "./files.ts";

const contents = (directory: string) =>
  Object.fromEntries(
    readdirSync(directory).map((name) => [name, readFileSync(join(directory, name), "utf8")]),
  );
const javascript = { language: "javascript" } as const;
const append = { repeat: "append" } as const;
const each = { rows: 1 };

test("writing a path again fails, in spite of skip, unless repeat allows it", async () => {
  const directory = temporaryFolder({ "a.csv": "old" });
  const looping = (options) =>
    range(3).loop({ each, onError: "skip", body: (row) => row.write("a.csv", options) });
  await rejects(looping({}).run({ directory }), /a\.csv" is written again.*"append".*"replace"/);
  await rejects(range(1).write("a.csv").sort("n").write("a.csv").run({ directory }), /also written by/);
  await rejects(range(1).write("a.csv", append).run({ directory }), /never adds to an old file/);
  assert.equal(contents(directory), { "a.csv": "old" });
  assert.equal((await looping({ repeat: "replace" }).run({ directory })).warnings, []);
  assert.equal(contents(directory), { "a.csv": "n\n2\n" });
});

for (const [where, concurrency, threads] of [
  ["in turn", 1, 1],
  ["in lanes", 3, 1],
  ["on threads", 3, 2],
] as const) {
  test(`append ${where} keeps the order of nested iterations, without those that were skipped`, async () => {
    const directory = temporaryFolder({ "a.csv": "old" });
    const flow = range(9).loop({
      each: { rows: 3 },
      concurrency,
      onError: "skip",
      body: (three) =>
        three
          .loop({
            each,
            onError: "skip",
            body: (row) => row.write("a.csv", append).filter("row.n !== 1 || row.no.such", javascript),
          })
          .filter("row.n !== 4 || row.no.such", javascript),
    });
    const { rows } = await flow.run({ directory, threads });
    assert.equal(contents(directory), { "a.csv": "n\n0\n2\n6\n7\n8\n" });
    assert.equal((await read("a.csv").run({ directory })).rows, rows);
  });
}

test("append adds no key to objects that differ between iterations", async () => {
  const directory = temporaryFolder();
  const body = (one) => one.map({ x: ({ row }) => [{ a: 1 }, { b: 2 }][row.n] }).write("a.jsonl", append);
  await range(2).loop({ each, body }).run({ directory });
  assert.equal(contents(directory), { "a.jsonl": '{"n":0,"x":{"a":1}}\n{"n":1,"x":{"b":2}}\n' });
});

test("append keeps the order when later iterations end first, and widens columns", async () => {
  const directory = temporaryFolder();
  let release = () => {};
  const last = new Promise<void>((resolve) => (release = resolve));
  await range(3)
    .loop({
      each,
      concurrency: 3,
      body: (row) =>
        row
          .map({ half: ({ row: { n } }) => (n < 2 ? last.then(() => n / 2) : n / 2) })
          .write("a.parquet", append)
          .map({ done: () => (release(), true) }),
    })
    .run({ directory });
  const { rows } = await read<{ half: number }>("a.parquet").run({ directory });
  assert.equal([rows.map(({ half }) => half), readdirSync(directory)], [[0, 0.5, 1], ["a.parquet"]]);
});

for (const concurrency of [1, 2]) {
  test(`append goes on after a resume, with a concurrency of ${concurrency}`, async () => {
    const [directory, folder] = [temporaryFolder({ "a.jsonl": "old" }), temporaryFolder()];
    const broken = new Set([1, 3]);
    const flow = range(5).loop({
      each,
      concurrency,
      onError: "skip",
      maxFailures: 1,
      body: (row) =>
        row.write("a.jsonl", append).filter(({ row: { n } }) => !broken.has(n) || assert.unreachable()),
    });
    const attempt = () => flow.run({ directory, store: icebergStore(folder, { resume: true }) });
    await rejects(attempt(), /maxFailures/);
    assert.is(contents(directory)["a.jsonl"], "old");
    broken.delete(3);
    for (const _ of ["resumed", "finished"]) {
      await attempt();
      assert.equal(contents(directory), { "a.jsonl": '{"n":0}\n{"n":2}\n{"n":3}\n{"n":4}\n' });
    }
  });
}

test("an appended file cannot be read before its loop has ended, and the failure leaves no parts", async () => {
  const directory = temporaryFolder({ "a.csv": "n\n7\n" });
  const flow = range(2).loop({ each, body: (row) => row.read("a.csv").write("a.csv", append) });
  await rejects(flow.run({ directory }), /is read while .* appends to it/);
  assert.equal(contents(directory), { "a.csv": "n\n7\n" });
});

test("a full or read-only disk is fatal, and a name that is too long is not", async () => {
  const failure = (code: string) => {
    const replaceFile = () => Promise.reject(Object.assign(new Error(code), { code }));
    return writePath(contextIn(temporaryFolder(), { replaceFile }), "a.csv", []).catch(isFatal);
  };
  assert.equal(await Promise.all(["ENOSPC", "EROFS", "EFBIG", "ENAMETOOLONG"].map(failure)), [
    true,
    true,
    true,
    false,
  ]);
});

test.run();
