import { readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore } from "../../lib/iceberg/index.ts";
import { defineOperator, range, read, start, values } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { rejects } from "./files.ts";

const OLD = { "0.csv": "old 0", "2.csv": "old 2" };
const contents = (directory: string) =>
  Object.fromEntries(
    readdirSync(directory).map((name) => [name, readFileSync(join(directory, name), "utf8")]),
  );

/** Writes a file in each of five iterations, and fails in the one given. */
const writing = (failing: number, { path = "{i}.csv", keepOnFailure = false, concurrency = 1 } = {}) =>
  range(5).loop({
    each: { rows: 1 },
    concurrency,
    body: (row) =>
      row
        .filter(`i !== ${failing} || row.no.such`, { language: "javascript" })
        .write(path, { keepOnFailure, repeat: "replace" }),
  });

test("a failure after a write has finished leaves the old file", async () => {
  const directory = temporaryFolder({ "data.csv": "n\n1\n" });
  const flow = read<{ n: number }>("data.csv")
    .map({ n: ({ row }) => row.n + 1 })
    .write("data.csv")
    .sort(["absent"]);
  await rejects(flow.run({ directory }), /absent/);
  assert.equal(contents(directory), { "data.csv": "n\n1\n" });
});

for (const [where, concurrency, threads] of [
  ["in turn", 1, 1],
  ["in lanes", 2, 1],
  ["on threads", 2, 2],
] as const) {
  test(`iterations ${where} replace all their files or none`, async () => {
    const directory = temporaryFolder(OLD);
    for (const path of ["{i}.csv", "0.csv"]) {
      await rejects(writing(4, { path, concurrency }).run({ directory, threads }), /iteration 4/);
      assert.equal(contents(directory), OLD);
    }
    await writing(-1, { concurrency }).run({ directory, threads });
    assert.equal(
      contents(directory),
      Object.fromEntries([0, 1, 2, 3, 4].map((n) => [`${n}.csv`, `n\n${n}\n`])),
    );
  });
}

test("a loop reads what it wrote", async () => {
  const directory = temporaryFolder({ "count.csv": "n\n0\n" });
  const counting = values([{}]).loop({
    each: { times: 3 },
    body: (once) =>
      once
        .read<{ n: number }>("count.csv")
        .map({ n: ({ row }) => row.n + 1 })
        .write("count.csv", { repeat: "replace" }),
  });
  await counting.run({ directory });
  assert.equal(contents(directory), { "count.csv": "n\n3\n" });
});

test("cancelling puts the files back", async () => {
  const directory = temporaryFolder(OLD);
  const execution = start(writing(-1).build(), { directory, paused: true });
  await execution.step();
  assert.is(contents(directory)["0.csv"], "n\n0\n");
  execution.cancel();
  await rejects(execution.result, /cancelled/);
  assert.equal(contents(directory), OLD);
});

test("a file that somebody has written since is theirs", async () => {
  const directory = temporaryFolder({ "0.csv": "old 0", "1.csv": "old 1" });
  const execution = start(writing(-1).build(), { directory, paused: true });
  for (let step = 0; step < 4; step++) await execution.step();
  writeFileSync(join(directory, "0.csv"), "edited");
  await range(1).write("2.csv").run({ directory });
  execution.cancel();
  await rejects(execution.result, /cancelled/);
  assert.equal(contents(directory), { "0.csv": "edited", "1.csv": "old 1", "2.csv": "n\n0\n" });
});

test("so is one that a custom operator has renamed into place", async () => {
  for (const store of [undefined, icebergStore(temporaryFolder(), { commitEvery: 1e6 })]) {
    const directory = temporaryFolder({ "0.txt": "old 0", "1.txt": "old 1" });
    const saving = defineOperator({
      type: "saving",
      open: (_, context) => ({
        async finish() {
          for (const name of ["0.txt", "1.txt", "2.txt", "3.txt"]) {
            writeFileSync(join(directory, "draft"), "ours");
            await context.noteOutput(name);
            renameSync(join(directory, "draft"), join(directory, name));
          }
          await context.noteOutput("4.txt");
          return { n: 1 };
        },
      }),
    });
    const editing = defineOperator({
      type: "editing",
      open: (_, context) => ({
        async finish() {
          for (const name of ["0.txt", "2.txt", "4.txt"]) {
            // The uses of a file take turns.
            await context.noteInput(name);
            writeFileSync(join(directory, name), "edited");
          }
          throw new Error("the end");
        },
      }),
    });
    const operators = {
      n: { type: "range", count: 1 },
      start: { type: "loopStart", input: "n", each: { rows: 1 } },
      saving: { type: saving, input: "start" },
      editing: { type: editing, input: "saving" },
      end: { type: "loopEnd", input: "editing" },
    };
    await rejects(start({ operators }, { directory, store }).result, /the end/);
    assert.equal(contents(directory), {
      "0.txt": "edited",
      "1.txt": "old 1",
      "2.txt": "edited",
      "4.txt": "edited",
    });
  }
});

test("a file that is written under two names is put back as it was first", async () => {
  const directory = temporaryFolder({ "a.csv": "old" });
  symlinkSync("a.csv", join(directory, "b.csv"));
  const flow = range(1).write("a.csv").sort("n").write("b.csv").sort(["absent"]);
  await rejects(flow.run({ directory }), /absent/);
  assert.equal(contents(directory), { "a.csv": "old", "b.csv": "old" });
});

test("finished files stay with keepOnFailure, and with a store that can resume", async () => {
  const kept = { "0.csv": "n\n0\n", "1.csv": "n\n1\n", "2.csv": "old 2" };
  const [asked, stored] = [temporaryFolder(OLD), temporaryFolder(OLD)];
  await rejects(writing(2, { keepOnFailure: true }).run({ directory: asked }), /iteration 2/);
  assert.equal(contents(asked), kept);
  await rejects(writing(2).run({ directory: stored, store: icebergStore(temporaryFolder()) }), /iteration 2/);
  assert.equal(contents(stored), kept);
});

test.run();
