// With a journal and no store, a parked iteration waits in memory, and goes on while the run does.
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { range, run, start, step } from "../../lib/index.ts";
import { openJournal } from "../../lib/journal/index.ts";
import { js, rejection, report } from "../support/report.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const journal = openJournal(join(temporaryFolder(), "journal.db"));
let jobs = 0;
const newJob = () => ({ journal, job: `job ${jobs++}` });
test.after(() => journal.close());

test("parked iterations free their lanes, and go on behind a slow one without running again", async () => {
  let release;
  const slow = new Promise((resolve) => (release = resolve));
  const drafts = [];
  const execution = range(20)
    .loop({
      each: { rows: 1 },
      concurrency: 2,
      body: (one) =>
        one
          .map({ draft: ({ row }) => (drafts.push(row.n), row.n === 0 ? slow : row.n) })
          .filter(({ row }) => row.n > 0)
          .ask({ ok: "boolean" }),
    })
    .start(newJob());
  const [open, finished] = [[], []];
  execution.events$.subscribe(({ type, question, phase, iteration }) => {
    if (type === "asked" && open.push(question) === 19)
      for (const { token } of open.toReversed()) void journal.answer(token, { ok: true });
    if (phase === "finished" && finished.push(iteration) === 19) release(0);
  });
  assert.is((await execution.result).rows.length, 19);
  assert.equal([drafts.length, finished.at(-1)], [20, 0]);
});

const agents = (inner) =>
  js({
    numbers: { type: "range", count: 6 },
    start: { type: "loopStart", input: "numbers", each: { rows: 3 }, concurrency: 2 },
    inner: { type: "loopStart", input: "start", ...inner.start },
    draft: { type: "map", input: "inner", columns: { value: "typeof seen === 'object' ? seen.length : i" } },
    review: { type: "ask", input: "draft", columns: { mark: "integer" } },
    innerEnd: { type: "loopEnd", input: "review", ...inner.end },
    end: { type: "loopEnd", input: "innerEnd" },
  });

const inners = {
  "variables that no store could keep": {
    start: { initialization: "i = 0; seen = [new WeakMap()]" },
    end: { update: "i += 1; seen.push(i)" },
  },
  "lanes of its own": { start: { each: { rows: 1 }, concurrency: 2 } },
};

for (const [where, options] of Object.entries({ "in lanes": {}, "on threads": { threads: 2 } })) {
  for (const [name, inner] of Object.entries(inners)) {
    test(`an inner loop with ${name} goes on where it parked, ${where}`, async () => {
      const answerTo = ({ rows }) => ({ mark: rows[0].n * 10 });
      const job = newJob();
      let result;
      // A run may end before an answer reaches it.
      while (!result) {
        const execution = start(agents(inner), { ...options, ...job });
        execution.events$.subscribe(
          ({ question }) => question && execution.answer(question.token, answerTo(question)),
        );
        result = await execution.result.catch((error) => assert.is(error.name, "WaitingError", error.stack));
      }
      const expected = await run(agents(inner), { onAsk: answerTo });
      assert.equal(JSON.stringify(result.outputs.end), JSON.stringify(expected.outputs.end));
      assert.equal(result.operators, expected.operators);
    });
  }
}

test("an inner loop's own snippets make their calls at their own places after it has parked", async () => {
  const next = step("next", (i: number) => i + 1);
  const workflow = agents({
    start: { initialization: () => ({ i: 0 }) },
    end: { update: async ({ i }, { call }) => ({ i: await call(next, i) }) },
  });
  workflow.operators.numbers.count = 5;
  let release;
  const slow = new Promise((resolve) => (release = resolve));
  // The second iteration keeps the run going.
  workflow.operators.draft.columns.value = ({ row }) => (row.n === 3 ? slow : 0);
  workflow.operators.few = { type: "filter", input: "draft", where: "row.n < 3" };
  workflow.operators.review.input = "few";
  const execution = start(workflow, newJob());
  const places = [];
  execution.events$.subscribe(({ type, question, phase, iterations }) => {
    if (type === "asked") execution.answer(question.token, { mark: 1 });
    if (type === "callEnded") places.push(iterations.map(({ iteration }) => iteration).join("."));
    if (phase === "finished") release(0);
  });
  await execution.result;
  assert.equal(places, ["0.0", "0.1", "0.2", "1.0", "1.1"]);
});

test("once the budget is spent no iteration starts, and those that finished ahead are in `partial`", async () => {
  let release;
  const spent = new Promise((resolve) => (release = resolve));
  const paid = step("paid", (n: number) => n, { cost: () => 1 });
  const started = [];
  const flow = range(100).each(
    async ({ n }, { call }) => {
      if (started.push(n) === 5) release();
      if (n === 0) await spent;
      return { paid: await call(paid, n) };
    },
    { id: "rows", concurrency: 2 },
  );
  const { reason, partial } = await rejection(flow.run({ ...newJob(), budget: 3 }), "WaitingError");
  assert.equal(
    [reason, [...Object.values(partial)[0].getChild("n")], started.toSorted((a, b) => a - b)],
    ["budget", [1, 2, 3], [0, 1, 2, 3, 4]],
  );
});

test("rows that Loop End refuses are a skip of their own iteration", async () => {
  const workflow = (concurrency) =>
    js(
      {
        numbers: { type: "range", count: 5 },
        start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency },
        call: { type: "map", input: "start", columns: { value: "i === 1 || i === 4 ? 'text' : i" } },
        end: { type: "loopEnd", input: "call", onError: "skip" },
        failed: { type: "failures", input: "end" },
      },
      { outputs: ["end", "failed", "call"] },
    );
  const expected = await report(workflow(undefined));
  assert.equal(
    expected.outputs.failed.map(({ n }) => n),
    [1, 4],
  );
  assert.equal(await report(workflow(3)), expected);
});

test.run();
