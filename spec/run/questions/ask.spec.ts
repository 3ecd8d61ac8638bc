import { test } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore } from "../../../lib/iceberg/index.ts";
import { run, start } from "../../../lib/index.ts";
import { js, rejection } from "../../support/report.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { onFakeClock } from "../on-fake-clock.ts";
import { columns, outputsOf, waitingFor } from "./keepers.ts";

const reviewing = (draft = ({ row }) => `draft ${row.n}`, keys = {}) =>
  js({
    n: { type: "range", count: 3 },
    s: { type: "loopStart", input: "n" },
    some: { type: "filter", input: "s", where: "row.n !== 1" },
    draft: { type: "map", input: "some", columns: { text: draft } },
    review: { type: "ask", input: "draft", columns, ...keys },
    e: { type: "loopEnd", input: "review" },
  });

test("onAsk is asked once in each run that has rows", async () => {
  const asked = [];
  const result = await run(reviewing(), { onAsk: async (question) => ({ ok: asked.push(question) === 1 }) });
  assert.equal(outputsOf(result).e, [
    { n: 0, text: "draft 0", ok: true },
    { n: 2, text: "draft 2", ok: false },
  ]);
  const { token, askedAt, ...shown } = asked[1];
  assert.equal([token === asked[0].token, askedAt instanceof Date], [false, true]);
  assert.equal(JSON.parse(JSON.stringify(shown)), {
    id: "review@2",
    operator: "review",
    iterations: [{ loop: "s", iteration: 2 }],
    rows: [{ n: 2, text: "draft 2" }],
    columns,
  });
});

test("an answer is validated, and a workflow that nothing could answer is refused", async () => {
  for (const [answer, mention] of [
    [{ ok: "yes" }, "true or false"],
    [{}, 'lacks "ok"'],
    [{ ok: true, okk: 1 }, "okk"],
    [true, "an object"],
  ])
    await rejection(run(reviewing(), { onAsk: () => answer }), "RunError", '"review"', mention);
  await rejection(run(reviewing()), "WorkflowError", "onAsk");
});

test("a question holds up no pause, and can be answered through the execution", async () => {
  const execution = start(reviewing(), {
    onAsk: ({ id }) => (id === "review@0" ? new Promise(() => {}) : { ok: false }),
  });
  await new Promise((resolve) =>
    execution.events$.subscribe(({ type }) => type === "waiting" && resolve(type)),
  );
  await execution.pause();
  assert.throws(() => execution.answer("review@0", { ok: 1 }), /true or false/);
  assert.throws(() => execution.answer("review@2", { ok: true }), /no question/);
  execution.answer("review@0", { ok: true });
  execution.resume();
  assert.equal(
    outputsOf(await execution.result).e.map(({ ok }) => ok),
    [true, false],
  );
});

test("a timeout bounds the wait for an answer, and a retry asks again", async () => {
  let asked = 0;
  const onAsk = () => (++asked === 1 ? new Promise(() => {}) : { ok: true });
  const { operators } = await onFakeClock(reviewing(undefined, { timeout: "5m", retry: 2 }), { onAsk })
    .result;
  assert.equal([asked, operators.review.runs], [3, 3]);
});

test("with a store the run goes on from the ask itself, so what was approved is what goes on", async () => {
  let drafts = 0;
  const [workflow, folder] = [reviewing(() => `take ${++drafts}`), temporaryFolder()];
  const again = (answers?) => run(workflow, { store: icebergStore(folder), answers });
  assert.equal(
    (await waitingFor(again())).map(({ id, rows }) => [id, rows[0].text]),
    [["review@0", "take 1"]],
  );
  assert.equal(
    (await waitingFor(again())).map(({ id, rows }) => [id, rows[0].text]),
    [["review@0", "take 1"]],
  );
  await rejection(again({ "review@0": { ok: 1 } }), "WorkflowError", "true or false");
  await rejection(again({ "reviev@0": { ok: true } }), "WorkflowError", "no question");
  assert.is((await waitingFor(again({ "review@0": { ok: true } })))[0].id, "review@2");
  const result = await again({ "review@2": { ok: false } });
  assert.equal(outputsOf(result).e, [
    { n: 0, text: "take 1", ok: true },
    { n: 2, text: "take 2", ok: false },
  ]);
  assert.equal([drafts, result.operators.review.runs], [2, 3]);
});

for (const mode of ["materialized", "pipelined"]) {
  test(`all that needs no answer is done first, and independent questions go out together, ${mode}`, async () => {
    const ran = [];
    const noting = (input, name) => ({ type: "filter", input, where: () => ran.push(name) });
    const workflow = js({
      n: { type: "range", count: 1 },
      a: { type: "ask", input: "n", columns },
      afterA: noting("a", "afterA"),
      x: noting("n", "x"),
      y: noting("x", "y"),
      b: { type: "ask", input: "y", columns },
      z: { type: "map", input: "y", columns: { ok: () => ran.push("z") > 0 } },
      all: { type: "union", input: ["afterA", "b", "z"] },
    });
    const folder = temporaryFolder();
    const again = (answers?) => run(workflow, { mode, store: icebergStore(folder), answers });
    assert.equal(
      (await waitingFor(again())).map(({ id }) => id),
      ["a", "b"],
    );
    assert.equal(ran, ["x", "y", "z"]);
    assert.equal(
      (await waitingFor(again({ b: { ok: false } }))).map(({ id }) => id),
      ["a"],
    );
    assert.equal(
      outputsOf(await again({ a: { ok: true } })).all.map(({ ok }) => ok),
      [true, false, true],
    );
    assert.equal(ran, ["x", "y", "z", "afterA"]);
  });
}

test("the type of an answer cannot come from a variable", async () => {
  const workflow = reviewing(undefined, { columns: { ok: { variable: "i" } } });
  await rejection(run(workflow, { onAsk: () => ({ ok: true }) }), "WorkflowError", "review");
});

test("questions are in the order of their iterations, whichever lane asked first", async () => {
  let release;
  const second = new Promise((resolve) => (release = resolve));
  const workflow = js({
    n: { type: "range", count: 2 },
    s: { type: "loopStart", input: "n", each: { rows: 1 }, concurrency: 2 },
    slow: { type: "filter", input: "s", where: ({ i }) => i === 1 || second },
    review: { type: "ask", input: "slow", columns },
    e: { type: "loopEnd", input: "review" },
  });
  const execution = start(workflow, { store: icebergStore(temporaryFolder()) });
  execution.events$.subscribe(({ type }) => type === "asked" && release(true));
  assert.equal(
    (await waitingFor(execution.result)).map(({ id }) => id),
    ["review@0", "review@1"],
  );
});

/** Round 0 is skipped: its first iteration fails, once the second has asked and the third is done. */
function skippingARound(concurrency: number, asksFirst: boolean) {
  let left = 2;
  let release;
  const others = new Promise((resolve) => (release = resolve));
  const where = async ({ round, i }) => round.n > 0 || i > 0 || (await others).down.hard;
  const workflow = js({
    n: { type: "range", count: 2 },
    outer: { type: "loopStart", input: "n", each: { times: 1 }, concurrency },
    rounds: { type: "loopStart", input: "outer", each: { row: "round" } },
    late: { type: "filter", input: "rounds", where: `${asksFirst} && round.n > 0` },
    first: { type: "ask", input: "late", columns },
    both: { type: "script", input: "rounds", tables: { first: "first" }, code: "output = table" },
    s: { type: "loopStart", input: "both", each: { times: 3 }, concurrency: 3 },
    call: { type: "filter", input: "s", where },
    some: { type: "filter", input: "call", where: `i === 1 && (round.n === 0 || !${asksFirst})` },
    review: { type: "ask", input: "some", columns },
    e: { type: "loopEnd", input: "call" },
    roundsEnd: { type: "loopEnd", input: "e", onError: "skip" },
    outerEnd: { type: "loopEnd", input: "roundsEnd" },
  });
  const folder = temporaryFolder();
  return (answers?) => {
    const execution = start(workflow, { store: icebergStore(folder), answers });
    execution.events$.subscribe(({ type, loop, phase }) => {
      if ((type === "asked" || (loop === "s" && phase === "finished")) && --left === 0) release({});
    });
    return execution.result;
  };
}

for (const concurrency of [1, 2]) {
  for (const id of ["first@0.1", "review@0.1.1"]) {
    test(`a skip leaves no question and no row of its lanes, at ${id} and concurrency ${concurrency}`, async () => {
      const again = skippingARound(concurrency, id.startsWith("first"));
      for (let times = 0; times < 2; times++)
        assert.equal(
          (await waitingFor(again())).map((question) => question.id),
          [id],
        );
      assert.equal(outputsOf(await again({ [id]: { ok: true } })).outerEnd, [{ n: 1 }, { n: 1 }, { n: 1 }]);
    });
  }
}

test.run();
