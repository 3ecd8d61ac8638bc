// Parameters, inputs, streams and questions, in lanes and on threads.
import { setImmediate as turn } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore } from "../../lib/iceberg/index.ts";
import { Day, run, start } from "../../lib/index.ts";
import { js, rejection, report } from "../support/report.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const ways = { "in lanes": {}, "on threads": { threads: 2 } };

const rowLoop = (count, value, concurrency = 4) =>
  js({
    numbers: { type: "range", count },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency },
    draft: { type: "map", input: "start", columns: { value } },
    end: { type: "loopEnd", input: "draft" },
  });

function reviews(count, value, where = "true") {
  const workflow = rowLoop(count, value);
  Object.assign(workflow.operators, {
    doubtful: { type: "filter", input: "draft", where },
    review: { type: "ask", input: "doubtful", columns: { ok: "boolean" } },
    end: { type: "loopEnd", input: "review" },
  });
  return workflow;
}

/** Answers one question in each run, until there is none. */
async function oneAtATime(workflow, options, answerTo) {
  const folder = temporaryFolder();
  for (let answers = {}, runs = 1; ; runs++) {
    try {
      return { runs, result: await report(workflow, { ...options, answers, store: icebergStore(folder) }) };
    } catch (error) {
      assert.is(error.name, "WaitingError", error.stack);
      const question = error.questions.at(-1);
      answers = { [question.id]: answerTo(question) };
    }
  }
}

for (const [where, options] of Object.entries(ways)) {
  test(`parameters and inputs keep their types ${where}`, async () => {
    const workflow = rowLoop(0, "[row.n * rate, since.getTime(), String(big)].join()");
    workflow.operators.numbers = { type: "input" };
    workflow.operators.start.each = { rows: { variable: "size" } };
    const declared = {
      rate: { type: "float" },
      since: { type: "date" },
      big: { type: "integer" },
      size: { type: "integer", default: 2 },
    };
    const given = {
      parameters: { rate: 0.5, since: new Day(86_400_000), big: 2n ** 60n },
      inputs: { numbers: [{ n: 2 }, { n: 4 }, { n: 6 }] },
    };
    const { outputs, loops } = await report({ ...workflow, parameters: declared }, { ...options, ...given });
    assert.equal(
      outputs.end.map(({ value }) => value),
      [1, 2, 3].map((half) => `${half},86400000,${2n ** 60n}`),
    );
    assert.is(loops.start.iterations, 2);
  });

  test(`a reader that does not go on holds the lanes back ${where}`, async () => {
    for (const ordered of [true, false]) {
      const execution = start(rowLoop(200, "i"), options);
      let started = 0;
      const held = new Promise((resolve) =>
        execution.events$.subscribe(({ type, phase, reason }) => {
          if (phase === "started") started += 1;
          if (type === "waiting" && reason === "reader") resolve(type);
        }),
      );
      const seen = [];
      for await (const { iteration } of execution.stream("end", { ordered })) {
        if (seen.push(iteration) > 1) continue;
        await Promise.race([held, execution.pause()]);
        execution.resume();
        // Behind an iteration that happens to be slow, an ordered reader has nothing to lag behind, and lanes go on.
        if (ordered) await held;
        const before = started;
        for (let turns = 0; turns < 200; turns++) await turn();
        assert.ok(started <= before + 12, `${started - before} more were started`);
      }
      assert.equal(ordered ? seen : seen.toSorted((a, b) => a - b), [...Array(200).keys()]);
    }
  });

  test(`onAsk is asked with each iteration's rows ${where}`, async () => {
    const onAsk = async ({ rows, iterations }) => ({
      ok: rows[0].value === 2n ** 60n + BigInt(iterations[0].iteration),
    });
    const { outputs } = await report(reviews(5, "2n ** 60n + BigInt(i)"), { ...options, onAsk });
    assert.equal(
      outputs.end.map(({ ok }) => ok),
      [true, true, true, true, true],
    );
  });

  const count = "threads" in options ? 50 : 1000;
  test(`${count} iterations in four lanes leave as many questions, and go on with what was asked about ${where}`, async () => {
    const [workflow, folder] = [reviews(count, "Math.random()"), temporaryFolder()];
    const again = (answers) => run(workflow, { ...options, answers, store: icebergStore(folder) });
    const approve = (some) => Object.fromEntries(some.map(({ id }) => [id, { ok: true }]));
    const { questions } = await rejection(again({}), "WaitingError");
    assert.is(new Set(questions.map(({ id }) => id)).size, count);
    const left = await rejection(
      again(approve(questions.filter(({ rows }) => rows[0].n % 10))),
      "WaitingError",
    );
    assert.is(left.questions.length, count / 10);
    const { outputs, operators } = await again(approve(left.questions));
    const asked = questions.map(({ rows }) => rows[0]).toSorted((a, b) => a.n - b.n);
    assert.equal(
      [...outputs.end.getChild("value")],
      asked.map(({ value }) => value),
    );
    assert.equal([operators.draft.runs, operators.review.runs], [count, count]);
  });

  for (const inner of [{ initialization: "i = 0; seen = [1]" }, { each: { rows: 1 }, concurrency: 2 }]) {
    test(`a question in an inner loop with ${Object.keys(inner).join(" and ")} parks all of its lane ${where}`, async () => {
      const update = inner.initialization && "i += 1; seen.push(i)";
      const workflow = js(
        {
          numbers: { type: "range", count: 5 },
          start: { type: "loopStart", input: "numbers", each: { rows: 3 }, concurrency: 2 },
          inner: { type: "loopStart", input: "start", ...inner },
          draft: {
            type: "map",
            input: "inner",
            columns: { value: "row.n === 1 ? missing : typeof seen === 'object' ? seen.length : i" },
          },
          review: { type: "ask", input: "draft", columns: { mark: "integer" } },
          innerEnd: { type: "loopEnd", input: "review", update, onError: "skip" },
          failed: { type: "failures", input: "innerEnd" },
          end: { type: "loopEnd", input: "innerEnd" },
        },
        { outputs: ["end", "draft", "failed"] },
      );
      const answerTo = ({ rows }) => ({ mark: rows[0].n * 10 });
      const expected = await report(workflow, { onAsk: answerTo });
      assert.equal(
        expected.outputs.end.map(({ mark }) => mark),
        [0, 20, 30, 40],
      );
      assert.equal(await oneAtATime(workflow, options, answerTo), { runs: 5, result: expected });
    });
  }
}

test("an unordered stream gives what is finished behind a slow iteration", async () => {
  let release;
  const first = new Promise((resolve) => (release = resolve));
  const seen = [];
  for await (const { iteration, table } of start(rowLoop(40, ({ i }) => (i === 0 ? first : i))).stream(
    "end",
    { ordered: false },
  )) {
    assert.is(table.get(0).value, iteration);
    if (seen.push(iteration) === 39) release(0);
  }
  assert.equal([seen.length, seen.at(-1)], [40, 0]);
});

test("an iteration that must be made again goes back to its question, and no further", async () => {
  let [drafts, isDown] = [0, true];
  const workflow = reviews(2, () => drafts++);
  Object.assign(workflow.operators, {
    send: {
      type: "map",
      input: "review",
      columns: { sent: () => !isDown || Promise.reject(new Error("down")) },
    },
    end: { type: "loopEnd", input: "send", onError: "skip", maxFailures: 0 },
  });
  const folder = temporaryFolder();
  const again = (answers) => run(workflow, { answers, store: icebergStore(folder, { commitEvery: 0 }) });
  const { questions } = await rejection(again({}), "WaitingError");
  const answers = Object.fromEntries(questions.map(({ id }) => [id, { ok: true }]));
  await rejection(again(answers), "RunError", "maxFailures");
  isDown = false;
  const shown = questions.map(({ rows }) => rows[0].value);
  assert.equal([[...(await again(answers)).outputs.end.getChild("value")], drafts], [shown, 2]);
});

test("the iterations that ask nothing are done before the run waits, and not again", async () => {
  let calls = 0;
  const { runs, result } = await oneAtATime(
    reviews(30, ({ i }) => (calls++, i), "row.n % 20 === 0"),
    {},
    () => ({ ok: true }),
  );
  assert.equal([runs, calls, result.outputs.end.length], [3, 30, 2]);
});

test.run();
