// When a region parks, the run goes on with all that does not depend on it, and comes back for an answer.
import { readdirSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run, start } from "../../../lib/index.ts";
import { js, report } from "../../support/report.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { columns, idsOf, keepers, outputsOf, waitingFor, yes } from "./keepers.ts";

const askingLoop = (name, input, concurrency = 1, where: unknown = "true") => ({
  [`${name}Start`]: { type: "loopStart", input, each: { rows: 1 }, concurrency },
  [`${name}Some`]: { type: "filter", input: `${name}Start`, where },
  [name]: { type: "ask", input: `${name}Some`, columns },
  [`${name}End`]: { type: "loopEnd", input: name },
});

const twoLoops = (concurrency, input = "n") => ({
  n: { type: "range", count: 2 },
  ...askingLoop("a", input, concurrency),
  ...askingLoop("b", input, concurrency),
  both: { type: "union", input: ["aEnd", "bEnd"] },
});

const inALoop = (concurrency) => ({
  ...twoLoops(1, "outer"),
  outer: { type: "loopStart", input: "n", each: { rows: 2 }, concurrency },
  outerEnd: { type: "loopEnd", input: "both" },
});

const cases = {
  "two loops": [twoLoops(1), ["a@0", "b@0"]],
  "two concurrent loops": [twoLoops(2), ["a@0", "a@1", "b@0", "b@1"]],
  "two loops in a loop": [inALoop(1), ["a@0.0", "b@0.0"]],
  "two loops in a lane": [inALoop(2), ["a@0.0", "b@0.0"]],
};

for (const [name, keeper] of Object.entries(keepers)) {
  for (const [shape, [operators, first]] of Object.entries(cases)) {
    test(`${shape} ask together, and take their answers in either order, with ${name}`, async () => {
      const workflow = js(operators);
      const answerTo = ({ id }) => ({ ok: id.startsWith("a") === id.endsWith("0") });
      const expected = await report(workflow, { onAsk: answerTo });
      for (const which of [0, -1]) {
        const options = keeper();
        let open = await waitingFor(run(workflow, options()));
        assert.equal(idsOf(open).toSorted(), first);
        const again = () => ({ ...options(), answers: { [open.at(which).token]: answerTo(open.at(which)) } });
        for (let left = 3; left > 0; left--) open = await waitingFor(run(workflow, again()));
        assert.equal(await report(workflow, again()), expected);
      }
    });
  }

  for (const concurrency of [1, 2]) {
    test(`an answer is taken up between the iterations of another loop, with ${name} and concurrency ${concurrency}`, async () => {
      const ran = [];
      const workflow = js({
        few: { type: "range", count: 1 },
        many: { type: "range", count: 30 },
        ...askingLoop("a", "few", concurrency),
        // It never has rows to ask about, but is planned after the loop that does.
        ...askingLoop(
          "b",
          "many",
          1,
          ({ i }) => (ran.push(i), i === 1 && execution.answer("a@0", yes), false),
        ),
        paid: { type: "filter", input: "a", where: () => ran.push("paid") },
        aEnd: { type: "loopEnd", input: "paid" },
      });
      const execution = start(workflow, keeper()());
      const result = await execution.result;
      assert.equal([outputsOf(result).aEnd, result.operators.aStart.runs], [[{ n: 0, ok: true }], 1]);
      assert.equal([ran.indexOf("paid"), ran.length], [2, 31]);
    });
  }
}

for (const how of ["an answer to the journal", "its timeout"]) {
  test(`a parked iteration goes on in the same run, while another is still at work, after ${how}`, async () => {
    const options = keepers["a journal"]()();
    let release;
    const paid = new Promise((resolve) => (release = resolve));
    const operators = askingLoop("a", "n", 2, ({ i }) => i === 1 || paid);
    const keys = how === "its timeout" && { timeout: 1, otherwise: yes };
    const workflow = js({
      n: { type: "range", count: 2 },
      ...operators,
      a: { ...operators.a, ...keys },
      pay: { type: "filter", input: "a", where: () => (release(false), true) },
      aEnd: { type: "loopEnd", input: "pay" },
    });
    const execution = start(workflow, options);
    execution.events$.subscribe(({ type, question }) => {
      if (type === "asked" && !keys) void options.journal.answer(question.token, yes);
    });
    assert.equal(outputsOf(await execution.result).aEnd, [{ n: 1, ok: true }]);
  });
}

test("the files that two waiting loops have written last with their store", async () => {
  const directory = temporaryFolder();
  const operators = twoLoops(2);
  for (const name of ["a", "b"])
    operators[`${name}Some`] = { type: "write", input: `${name}Start`, path: `${name}-{i}.csv` };
  const options = keepers["a store"]();
  const again = (answers?) => run(js(operators), { ...options(), directory, answers });
  const questions = await waitingFor(again());
  await waitingFor(again({ "b@1": yes }));
  const result = await again(Object.fromEntries(questions.map(({ token }) => [token, yes])));
  assert.equal(readdirSync(directory).toSorted(), ["a-0.csv", "a-1.csv", "b-0.csv", "b-1.csv"]);
  assert.equal([result.operators.aSome.runs, result.operators.bSome.runs], [2, 2]);
});

test("an answer that comes during the run's last commit is not missed", async () => {
  const { store } = keepers["a store"]()();
  const open = async (stored) => {
    const opened = await store.open(stored);
    const commit = opened.committer.commit.bind(opened.committer);
    opened.committer.commit = async (checkpoint, mustLast) => {
      await commit(checkpoint, mustLast);
      if (mustLast) execution.answer("a", yes);
    };
    return opened;
  };
  const execution = start(js({ n: { type: "range", count: 1 }, a: { type: "ask", input: "n", columns } }), {
    store: { open },
  });
  assert.equal(outputsOf(await execution.result).a, [{ n: 0, ok: true }]);
});

test("in a loop that skips, nothing but another question goes ahead of one", async () => {
  const ran = [];
  const workflow = js({
    n: { type: "range", count: 1 },
    s: { type: "loopStart", input: "n", each: { rows: 1 } },
    a: { type: "ask", input: "s", columns },
    b: { type: "ask", input: "s", columns },
    afterA: { type: "filter", input: "a", where: "missing" },
    afterB: { type: "filter", input: "b", where: () => ran.push("afterB") },
    e: { type: "loopEnd", input: ["afterA", "afterB"], onError: "skip" },
  });
  const options = keepers["a store"]();
  assert.equal(idsOf(await waitingFor(run(workflow, options()))), ["a@0", "b@0"]);
  assert.equal(idsOf(await waitingFor(run(workflow, { ...options(), answers: { "b@0": yes } }))), ["a@0"]);
  const { loops } = await run(workflow, { ...options(), answers: { "a@0": yes } });
  assert.equal([ran, loops.s.failures[0].operator], [[], "afterA"]);
});

test.run();
