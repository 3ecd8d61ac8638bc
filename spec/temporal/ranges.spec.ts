// How ranges are cut, committed and found again. No server takes part.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { localFiles } from "../../lib/iceberg/files/local-files.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { toBatches } from "../../lib/tables/to-batches.ts";
import { loopPath, rangePath } from "../../lib/temporal/layout.ts";
import { RangeAttempt, settleAttempts } from "../../lib/temporal/ranges/range-attempt.ts";
import { RangeWriter } from "../../lib/temporal/ranges/range-writer.ts";
import { readRange } from "../../lib/temporal/ranges/read-range.ts";
import { filesUnder } from "../../lib/temporal/ranges/stored-range.ts";
import { surveyRanges } from "../../lib/temporal/ranges/survey-ranges.ts";
import { requireRecord } from "../../lib/temporal/records.ts";
import { RangeQueue } from "../../lib/temporal/workflow/range-queue.ts";
import { rejection } from "../support/report.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const entry = "entry";
const submission = { store: "", definition: "one", id: "first", resume: false };

/** The ranges that four slots get through, where an iteration takes `cost` and a range stops after 4 s. */
function play(count: number, cost: (iteration: number) => number) {
  let queue = new RangeQueue({ entry, concurrency: 4, missing: [{ first: 0, end: count }] });
  const done: { first: number; end: number; time: number }[] = [];
  for (let rest = queue.rest; rest; rest = queue.rest) {
    // As from one history to the next.
    queue = new RangeQueue(JSON.parse(JSON.stringify(rest)));
    for (const range of [0, 1, 2, 3].flatMap(() => queue.take() ?? [])) {
      let [end, time] = [range.first, 0];
      while (end < range.end && time < 4000) time += cost(end++);
      queue.settle(range, { end, millisecondsEach: time / (end - range.first) });
      done.push({ first: range.first, end, time });
    }
  }
  const ranges = done.toSorted((a, b) => a.first - b.first);
  assert.equal([...ranges.map(({ first }) => first), count], [0, ...ranges.map(({ end }) => end)]);
  return ranges;
}

test("a million quick iterations make few ranges, nearly all long beside an activity's cost", () => {
  const ranges = play(1_000_000, () => 0.2);
  assert.ok(ranges.length < 200, `${ranges.length} ranges`);
  assert.ok(ranges.filter(({ time }) => time < 240).length <= 5);
});

test("slow iterations go one at a time, and a sudden slowdown or a free iteration loses none", () => {
  assert.is(play(20, () => 5000).length, 20);
  assert.ok(play(5000, (iteration) => (iteration < 4000 ? 0 : 900)).every(({ time }) => time < 5000));
});

async function openEntry() {
  const files = localFiles(temporaryFolder());
  for (const definition of ["one", "two"]) await files.write(loopPath(entry, definition), Uint8Array.of());

  function commit(first: number, iterations: readonly unknown[], by = submission) {
    const writer = new RangeWriter({ submission: by, entry, first, end: Infinity });
    const counts = { runs: new Map([["body", 1]]), iterations: new Map() };
    for (const rows of iterations)
      writer.add({ rows: toBatches(rows), listed: new Map(), counts, variables: new Map() });
    return writer.commit(files, 1);
  }

  async function read(first: number, from = first) {
    const range = await requireRecord(files, rangePath(entry, first));
    const iterations = [];
    for await (const { result } of readRange(filesUnder(files, entry), range, from))
      iterations.push(JSON.parse(JSON.stringify(rowsOf(result.rows))));
    return iterations;
  }

  const dataFiles = async () => (await files.list(`${entry}/tables`)).size;
  return { files, commit, read, dataFiles };
}

test("a range gives each iteration back its own rows, from any iteration on", async () => {
  const { commit, read } = await openEntry();
  const many = (count: number) => Array.from({ length: count }, (_, n) => ({ n }));
  const iterations = [many(1), [], [{ n: "text" }], many(70_000), many(1), many(1), many(70_000), [{}, {}]];
  await commit(10, iterations);
  assert.ok(JSON.stringify(await read(10)) === JSON.stringify(iterations));
  assert.ok(JSON.stringify(await read(10, 15)) === JSON.stringify(iterations.slice(5)));
});

test("of two attempts at a range, the first counts, and the late one leaves nothing", async () => {
  const { files, commit, read, dataFiles } = await openEntry();
  await commit(0, [{ by: "first" }]);
  assert.is((await commit(0, [{ by: "late" }, { by: "late" }])).end, 1);
  assert.equal([await read(0), await dataFiles()], [[[{ by: "first" }]], 1]);

  await files.remove(loopPath(entry, "one"));
  await rejection(commit(1, [{ by: "far too late" }]), "Error", "gone on without");
  assert.equal([await files.read(rangePath(entry, 1)), await dataFiles()], [undefined, 1]);
});

test("a later attempt takes back an earlier one's files, which then renames nothing, however far it had come", async () => {
  const { files } = await openEntry();
  const directory = temporaryFolder({
    "0.csv": "old",
    "1.csv": "old",
    first: "frozen",
    second: "frozen",
    late: "frozen",
    own: "heir",
  });
  const at = (name: string) => join(directory, name);
  const contents = () => ["0.csv", "1.csv"].map((name) => readFileSync(at(name), "utf8"));
  const note = (name: string, draft: string) => ({
    kind: "output",
    operator: "save",
    iterations: [],
    path: at(name),
    draft: at(draft),
  });
  const task = { submission, entry, first: 0, end: 2 };
  let afterRead = async () => {};
  const freezing = { ...files, read: (path) => files.read(path).finally(afterRead) };
  const frozen = new RangeAttempt({ files: freezing, entry, directory }, task, 1);
  const heir = new RangeAttempt({ files, entry, directory }, task, 2);
  await frozen.begin();
  await frozen.replace(note("0.csv", "first"));
  // It has just learnt that it is the owner.
  afterRead = async () => {
    afterRead = async () => {};
    await heir.begin();
    assert.equal(contents(), ["old", "old"]);
    await heir.replace(note("1.csv", "own"));
  };
  await rejection(frozen.replace(note("1.csv", "second")), "Error");
  await rejection(frozen.replace(note("0.csv", "late")), "Error", "another worker");
  await rejection(new RangeWriter(task, frozen).commit(files, 1), "Error", "another worker");
  await rejection(new RangeAttempt({ files, entry, directory }, task, 0).begin(), "Error", "another worker");
  assert.equal(contents(), ["old", "heir"]);
  await settleAttempts({ files, entry, directory });
  assert.equal(contents(), ["old", "old"]);
});

test("a survey finds the gaps between ranges that overlap, and an edit holds from the first gap", async () => {
  const { files, commit } = await openEntry();
  for (const [first, length] of [
    [0, 3],
    [1, 1],
    [2, 2],
    [6, 2],
  ])
    await commit(first, new Array(length).fill(null));
  const survey = async (by) => {
    const { done, missing } = await surveyRanges(
      files,
      entry,
      { first: 0, end: 10, skipsLeft: Infinity },
      by,
    );
    return [done, missing].map((ranges) => ranges.map(({ first, end }) => `${first}-${end}`).join(" "));
  };
  assert.equal(await survey(submission), ["0-3 2-4 6-8", "4-6 8-10"]);
  assert.equal(await survey({ ...submission, definition: "two", id: "second" }), ["0-3 2-4", "4-10"]);
  assert.is(await files.read(rangePath(entry, 6)), undefined);
});

test.run();
