// What a store keeps of the iterations that lanes finish out of order.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore } from "../../lib/iceberg/index.ts";
import { run, start } from "../../lib/index.ts";
import { js, rejection, report } from "../support/report.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const never = () => new Promise(() => {});
const upTo = (count: number) => [...Array(count).keys()];

/** Ten calls, whose behaviour can change between runs of the one workflow. */
function service(concurrency = 3, end = {}) {
  const state = { calls: [] as number[], answer: (i: number): unknown => i };
  const value = ({ i }) => (state.calls.push(i), state.answer(i));
  const workflow = js({
    numbers: { type: "range", count: 10 },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency },
    call: { type: "map", input: "start", columns: { value } },
    end: { type: "loopEnd", input: "call", ...end },
  });
  /** Runs it to its end on that store, and gives the calls that it made. */
  async function finish(folder: string, options = {}) {
    Object.assign(state, { calls: [], answer: (i) => i });
    const { outputs, operators } = await report(workflow, { store: icebergStore(folder), ...options });
    assert.equal([outputs.end.map(({ value }) => value), operators.call.runs], [upTo(10), 10]);
    return state.calls.toSorted((a, b) => a - b);
  }
  return { state, workflow, finish };
}

const finished = (execution, count: number) =>
  new Promise((resolve) =>
    execution.events$.subscribe(({ phase }) => phase === "finished" && --count === 0 && resolve(count)),
  );

/** A store that tells of each commit, with all its files in place, and waits for the answer. */
function watchedStore(folder: string, commitEvery: number, afterCommit: () => unknown) {
  const store = icebergStore(folder, { commitEvery });
  return {
    async open(stored) {
      const opened = await store.open(stored);
      const commit = opened.committer.commit.bind(opened.committer);
      opened.committer.commit = (...given) => commit(...given).then(afterCommit);
      return opened;
    },
  };
}

for (const slow of [0, 4]) {
  for (const ending of ["failure", "cancel"]) {
    test(`a ${ending} in iteration ${slow} keeps the nine that are done`, async () => {
      const [{ state, workflow, finish }, folder] = [service(), temporaryFolder()];
      const execution = start(workflow, { store: icebergStore(folder, { commitEvery: 3_600_000 }) });
      const others = finished(execution, 9);
      state.answer = (i) =>
        i !== slow ? i : ending === "cancel" ? never() : others.then(() => Promise.reject(new Error("no")));
      if (ending === "cancel") void others.then(() => sleep(0)).then(execution.cancel);
      await rejection(execution.result, ending === "cancel" ? "AbortError" : "RunError");
      assert.equal(await finish(folder), [slow]);
    });
  }
}

test("with a commit for each iteration, a kill after any commit repeats no more than the lanes hold", async () => {
  const [{ state, workflow, finish }, folder] = [service(), temporaryFolder()];
  const kills: { copy: string; begun: number[] }[] = [];
  const store = watchedStore(folder, 0, () => {
    // The calls of the moment before the next commit counts are the most that can be lost.
    if (kills.length > 0) kills.at(-1).begun = [...state.calls];
    kills.push({ copy: temporaryFolder(), begun: [] });
    cpSync(folder, kills.at(-1).copy, { recursive: true, filter: (path) => !path.includes("owners") });
  });
  const execution = start(workflow, { store });
  const others = finished(execution, 9);
  state.answer = (i) => (i === 1 ? others.then(() => i) : i);
  await execution.result;
  assert.ok(kills.length >= 4);
  for (const { copy, begun } of kills) {
    const repeated = (await finish(copy)).filter((i) => begun.includes(i));
    assert.ok(repeated.length <= 3, `${repeated.join()} were repeated`);
  }
});

test("lanes that finish together share a commit", async () => {
  const { state, workflow } = service(10);
  let commits = 0;
  let release;
  const all = new Promise((resolve) => (release = resolve));
  state.answer = (i) => (i === 9 && release(), all.then(() => i));
  // However quick the disk, the first lane's commit lasts until the others have finished.
  const store = watchedStore(temporaryFolder(), 0, () => (commits++, state.calls.length > 0 && allFinished));
  const execution = start(workflow, { store });
  const allFinished = finished(execution, 10);
  await execution.result;
  assert.ok(commits <= 4, `${commits} commits`);
});

test("what is finished behind a slow iteration is committed when a commit falls due", async () => {
  const [{ state, workflow, finish }, folder] = [service(), temporaryFolder()];
  state.answer = (i) => (i === 0 ? never() : i);
  const execution = start(workflow, { store: icebergStore(folder, { commitEvery: 200 }) });
  await finished(execution, 9);
  for (let repeated; String(repeated) !== "0"; await sleep(100)) {
    const copy = temporaryFolder();
    const copyAndFinish = async () => {
      cpSync(folder, copy, { recursive: true, filter: (path) => !path.includes("owners") });
      return finish(copy);
    };
    // A copy that is made during a commit is no store.
    repeated = await copyAndFinish().catch(() => undefined);
  }
  execution.cancel();
  await rejection(execution.result, "AbortError");
});

test("what Loop End refused, and the skips that were too many, are made again", async () => {
  for (const [end, answer, reason] of [
    [{}, (i) => (i === 2 ? "text" : i), "do not fit"],
    [
      { onError: "skip", maxFailures: 0 },
      (i) => (i >= 2 ? Promise.reject(new Error("down")) : i),
      "maxFailures",
    ],
  ] as const) {
    const [{ state, workflow, finish }, folder] = [service(3, end), temporaryFolder()];
    state.answer = answer;
    await rejection(run(workflow, { store: icebergStore(folder, { commitEvery: 0 }) }), "RunError", reason);
    assert.is((await finish(folder))[0], 2);
  }
});

test("the files of finished iterations stay, and those of an unfinished one go back", async () => {
  const [{ state, workflow, finish }, folder] = [service(), temporaryFolder()];
  const directory = temporaryFolder(Object.fromEntries(upTo(10).map((i) => [`${i}.csv`, "n\n0\n"])));
  Object.assign(workflow.operators, {
    count: { type: "read", input: "start", path: "{i}.csv" },
    added: { type: "map", input: "count", columns: { n: "row.n + 1" } },
    saved: { type: "write", input: "added", path: "{i}.csv" },
    call: { ...workflow.operators.call, input: "saved" },
  });
  const options = { directory, mode: "materialized" };
  const execution = start(workflow, { ...options, store: icebergStore(folder, { commitEvery: 0 }) });
  const others = finished(execution, 9);
  state.answer = (i) => (i === 3 ? others.then(() => Promise.reject(new Error("no"))) : i);
  await rejection(execution.result, "RunError");
  assert.equal(await finish(folder, options), [3]);
  assert.equal(
    upTo(10).map((i) => readFileSync(join(directory, `${i}.csv`), "utf8")),
    upTo(10).map(() => "n\n1\n"),
  );
});

test("a resumed loop keeps a listed inner operator's last run, though the later inner loops are empty", async () => {
  const [{ state, workflow }, folder] = [service(2), temporaryFolder()];
  Object.assign(workflow.operators, {
    few: { type: "filter", input: "call", where: "row.n < 2" },
    inner: { type: "loopStart", input: "few" },
    tag: { type: "map", input: "inner", columns: { tagged: "true" } },
    innerEnd: { type: "loopEnd", input: "tag" },
    end: { type: "loopEnd", input: "innerEnd" },
  });
  const listed = { ...workflow, outputs: ["tag", "end"] };
  const execution = start(listed, { store: icebergStore(folder, { commitEvery: 0 }) });
  const passed = new Promise((resolve) =>
    execution.events$.subscribe(
      ({ type, loop, iteration }) =>
        type === "iterationEnded" && loop === "start" && iteration === 4 && resolve(type),
    ),
  );
  state.answer = (i) => (i === 7 ? passed.then(() => Promise.reject(new Error("no"))) : i);
  await rejection(execution.result, "RunError");
  state.answer = (i) => i;
  const resumed = await report(listed, { store: icebergStore(folder) });
  assert.equal(resumed.outputs.tag, [{ n: 1, value: 1, tagged: true }]);
  assert.equal(resumed, await report(listed));
});

test.run();
