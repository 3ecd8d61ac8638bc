// What a store keeps of its caller: parameters, input rows, answers and edits.
import { tableFromArrays } from "apache-arrow";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { run, type RunOptions, start, type Workflow } from "../../lib/index.ts";
import { WaitingError } from "../../lib/run/questions/question.ts";
import { type Remains, runFrom } from "./crash-points.ts";
import { type Disk, memoryFiles, storeOn } from "./memory-files.ts";
import { failAt, numbers, plain, rejection, visiting } from "./workflows.ts";

const test = suite("a store and its caller");

async function assertRefused(running: Promise<unknown>, reason: string) {
  const { name, message } = await rejection(running);
  assert.is(name, "WorkflowError", message);
  assert.match(message, reason);
}

test("other parameters are refused by name", async () => {
  const store = storeOn(memoryFiles(), { resume: true });
  const declared = { rate: { type: "float", default: 0.1 }, day: { type: "date" } } as const;
  const runWith = (parameters, visit = failAt(-1)) =>
    run({ ...visiting(3, visit), parameters: declared }, { store, parameters });
  await rejection(runWith({ rate: 0.5, day: "2026-03-01" }, failAt(2)));
  await assertRefused(runWith({ day: "2026-03-01" }), `other parameters: "rate";`);
  await assertRefused(runWith({ rate: 0.5, day: "2026-03-02" }), `other parameters: "day";`);
  assert.equal(plain(await runWith({ day: "2026-03-01", rate: 0.5 })).outputs.end, numbers(3));
  await assertRefused(runWith({ rate: 1, day: "2026-03-01" }), `"rate"`);
});

test("no parameter's value is stored, and a secret one may change", async () => {
  const disk: Disk = new Map();
  const parameters = { city: { type: "text" }, key: { type: "text", secret: true } } as const;
  const runWith = (key: string, visit: (n: number) => void) =>
    run(
      { ...visiting(3, visit), parameters },
      { store: storeOn(memoryFiles(disk)), parameters: { city: "Ouagadougou", key } },
    );
  await rejection(runWith("first-dummy", failAt(2)));
  const stored = Buffer.concat([...disk.values()].map(({ bytes }) => bytes)).toString();
  assert.match(stored, `"city"`);
  assert.not.match(stored, /Ouagadougou|first-dummy|\["key"/);
  assert.equal(plain(await runWith("second-dummy", failAt(1))).outputs.end, numbers(3));
});

test("other input rows are refused, but not the same in another form", async () => {
  const store = storeOn(memoryFiles());
  const runWith = (rows, visit = failAt(-1)) => {
    const { operators } = visiting(0, visit);
    return run(
      { operators: { ...operators, numbers: { type: "input" } } },
      { store, inputs: { numbers: rows } },
    );
  };
  await rejection(runWith(numbers(40), failAt(30)));
  for (const other of [numbers(39), numbers(41), numbers(40).toReversed(), []]) {
    await assertRefused(runWith(other), `the rows given for "numbers" differ`);
  }
  assert.equal(plain(await runWith(numbers(40).values())).outputs.end, numbers(40));
  await runWith(tableFromArrays({ n: Int32Array.from(numbers(40), ({ n }) => n) }));
  await assertRefused(runWith(numbers(41)), "differ");
});

test("an input that broke off is read anew", async () => {
  const store = storeOn(memoryFiles());
  const workflow = { operators: { rows: { type: "input" } } };
  function* broken() {
    yield* numbers(100);
    throw new Error("cut off");
  }
  await rejection(run(workflow, { store, inputs: { rows: broken() } }));
  assert.equal(plain(await run(workflow, { store, inputs: { rows: numbers(2) } })).outputs.rows, numbers(2));
});

/** Each draft is a text that was never given before, as from a model. */
function approving(count: number, loopStart = {}) {
  let drafts = 0;
  const workflow: Workflow = {
    operators: {
      numbers: { type: "range", count },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 }, ...loopStart },
      draft: { type: "script", input: "start", code: ({ i }) => [{ i, text: `draft ${drafts++}` }] },
      approve: { type: "ask", input: "draft", columns: { approved: "text" } },
      end: { type: "loopEnd", input: "approve" },
    },
  };
  return { workflow, drafts: () => drafts };
}

/** Each answer repeats the text that it is about. */
const answersTo = ({ questions }: WaitingError) =>
  Object.fromEntries(questions.map(({ token, rows }) => [token, { approved: plain([...rows])[0].text }]));

for (const concurrency of [1, 2]) {
  test(`what goes on is what was approved, after a crash at any step, with concurrency ${concurrency}`, async () => {
    const { workflow } = approving(2, { concurrency });
    const crashes: [Remains, RunOptions["answers"]][] = [];
    async function answerAll(remains: Remains, answers: RunOptions["answers"], crash: boolean) {
      const settings = { commitEvery: crash ? 0 : Infinity };
      const crashesAt = (path: string) => crash && !/\/metadata\/(?!version)/.test(path);
      const { ending, disk, ...left } = await runFrom(remains, workflow, { answers, settings, crashesAt });
      for (const each of left.crashes) crashes.push([each, answers]);
      if ("error" in ending) {
        if (!(ending.error instanceof WaitingError)) throw ending.error;
        return answerAll({ disk, files: {} }, answersTo(ending.error), crash);
      }
      const rows = plain(ending.result).outputs.end;
      assert.equal(
        rows.map(({ i, text, approved }) => [i, text === approved]),
        [
          [0, true],
          [1, true],
        ],
      );
      assert.equal(plain(ending.result).operators.draft, { runs: 2 });
    }
    await answerAll({ disk: new Map(), files: {} }, {}, true);
    assert.ok(crashes.length > 30);
    for (const [remains, answers] of crashes) await answerAll(remains, answers, false);
  });
}

test("a concurrent loop leaves 1,000 questions, which are answered in any order", async () => {
  const { workflow, drafts } = approving(1000, { concurrency: 8 });
  const store = storeOn(memoryFiles(), { commitEvery: 1000 });
  const answers = Object.entries(answersTo(await rejection(run(workflow, { store }))));
  assert.is(answers.length, 1000);
  const half = (odd: number) => ({
    store,
    answers: Object.fromEntries(answers.filter((_, at) => at % 2 === odd)),
  });
  assert.is((await rejection<WaitingError>(run(workflow, half(1)))).questions.length, 500);
  const rows = plain(await run(workflow, half(0))).outputs.end;
  assert.equal([rows.length, drafts()], [1000, 1000]);
  assert.ok(rows.every(({ i, text, approved }, at) => i === at && text === approved));
});

test("an answer that committed work has used cannot be changed", async () => {
  const { workflow } = approving(2);
  const store = storeOn(memoryFiles(), { commitEvery: Infinity });
  const answers = answersTo(await rejection(run(workflow, { store })));
  await rejection(run(workflow, { store, answers }));
  const other = { [Object.keys(answers)[0]!]: { approved: "no" } };
  await assertRefused(run(workflow, { store, answers: other }), "another answer");
});

test("an edit to a paused loop's variables is committed, also just after a resume", async () => {
  const workflow: Workflow = {
    language: "javascript",
    operators: {
      one: { type: "range", count: 1 },
      start: { type: "loopStart", input: "one", each: { times: 3 }, initialization: "total = 0; step = 1" },
      end: { type: "loopEnd", input: "start", update: "total += step" },
    },
  };
  const store = storeOn(memoryFiles(), { commitEvery: Infinity });
  for (const values of [{ total: 100 }, { step: 10 }]) {
    const execution = start(workflow, { store, paused: true });
    await ("total" in values ? execution.step() : execution.pause());
    await execution.setVariables("start", values);
    execution.cancel();
    await rejection(execution.result);
  }
  assert.is((await run(workflow, { store })).loops["start"]!.variables["total"], 120);
});

test.run();
