import { setImmediate } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { start } from "../../lib/index.ts";
import { js, rejection } from "../support/report.ts";
import { icebergStore } from "../../lib/iceberg/index.ts";
import { memoryFiles, storeOn } from "../iceberg/memory-files.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const looping = (where = () => true, end = {}, more = {}) =>
  js({
    n: { type: "range", count: 20 },
    s: { type: "loopStart", input: "n" },
    f: { type: "filter", input: "s", where },
    e: { type: "loopEnd", input: "f", collect: "none", ...end },
    ...more,
  });
const failAt =
  (bad) =>
  ({ i }) =>
    i !== bad || assert.unreachable("bad row");

const from = (first: number) => Array.from({ length: 20 - first }, (_, n) => first + n);

async function drain(stream, seen = []) {
  for await (const { iteration, table } of stream)
    seen.push([iteration, ...table.toArray().map((row) => ({ ...row }))]);
  return seen;
}

test("a stream gives each iteration that was not skipped, as Loop End would keep it", async () => {
  const execution = start(looping(failAt(1), { onError: "skip", iterationColumn: "at" }));
  const seen = await drain(execution.stream("e"));
  assert.is(seen.length, 19);
  assert.equal(seen.slice(0, 2), [
    [0, { n: 0, at: 0 }],
    [2, { n: 2, at: 2 }],
  ]);
});

test("a slow reader holds the loop back without holding up a pause, and one that stops lets it go on", async () => {
  let calls = 0;
  const execution = start(looping(() => ++calls));
  const waiting = new Promise((resolve) =>
    execution.events$.subscribe((event) => event.type === "waiting" && resolve(event.reason)),
  );
  for await (const { iteration } of execution.stream("e")) {
    assert.equal([iteration, await waiting], [0, "reader"]);
    await execution.pause();
    assert.ok(calls <= 5, `${calls} iterations ran`);
    execution.resume();
    break;
  }
  assert.is((await execution.result).loops.s.iterations, 20);
});

test("a stream that is read only after the result has all the rows", async () => {
  const execution = start(looping());
  const stream = execution.stream("e");
  await execution.result;
  assert.is((await drain(stream)).length, 20);
});

test("a failed run throws in the stream, after the rows before it", async () => {
  const seen = [];
  await rejection(drain(start(looping(failAt(3))).stream("e"), seen), "RunError", "bad row");
  assert.is(seen.length, 3);
});

test("a stream that could not be whole is refused", async () => {
  const execution = start(looping());
  assert.throws(() => execution.stream("s"), /no Loop End "s"/);
  await execution.result;
  assert.throws(() => execution.stream("e"), /already given rows/);
});

for (const concurrency of [1, 3]) {
  test(`after a cancel, a resume gives every iteration that the reader had not taken, in ${concurrency} lanes`, async () => {
    const workflow = looping(
      undefined,
      {},
      { s: { type: "loopStart", input: "n", each: { rows: 1 }, concurrency } },
    );
    const folder = temporaryFolder();
    const first = start(workflow, { store: icebergStore(folder, { commitEvery: 0 }) });
    for await (const { iteration } of first.stream("e")) {
      if (iteration < 2) continue;
      await first.pause();
      first.resume();
      first.cancel();
      break;
    }
    await rejection(first.result, "AbortError");
    const rest = (await drain(start(workflow, { store: icebergStore(folder) }).stream("e"))).map(
      ([iteration]) => iteration,
    );
    // Lanes that finish together share a commit, so a few may come again.
    assert.equal(concurrency === 1 ? rest : rest.slice(-18), from(2));
  });

  for (const [ordered, last] of [
    [true, 4],
    [false, 4],
    [true, 19],
  ] as const) {
    test(`a reader that leaves at its item ${last} leaves that and the rest for the next run, in ${concurrency} lanes, ordered: ${ordered}`, async () => {
      const workflow = looping(
        undefined,
        {},
        { s: { type: "loopStart", input: "n", each: { rows: 1 }, concurrency } },
      );
      const store = storeOn(memoryFiles());
      const first = start(workflow, { store });
      const taken = [];
      for await (const { iteration } of first.stream("e", { ordered })) {
        await setImmediate();
        if (taken.length === last) break;
        taken.push(iteration);
      }
      await rejection(first.result, "AbortError");
      const rest = (await drain(start(workflow, { store }).stream("e"))).flat().filter(Number.isInteger);
      assert.equal(
        [...new Set([...taken, ...rest])].toSorted((a, b) => a - b),
        from(0),
      );
      if (concurrency === 1) assert.equal(rest, from(last));
    });
  }
}

test("nothing is committed for a reader that has not begun, until the run completes", async () => {
  const store = storeOn(memoryFiles());
  const failing = start(looping(failAt(3)), { store });
  failing.stream("e");
  await rejection(failing.result, "RunError");
  const second = start(looping(failAt(-1)), { store });
  const stream = second.stream("e");
  await second.result;
  assert.is((await drain(stream)).length, 20);
});

test.run();
