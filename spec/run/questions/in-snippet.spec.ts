import { setImmediate } from "node:timers/promises";
import { tableFromJSON } from "apache-arrow";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run, start, step } from "../../../lib/index.ts";
import { js, rejection, report } from "../../support/report.ts";
import { columns, idsOf, keepers, later, no, outputsOf, waitingFor, yes } from "./keepers.ts";

const mapping = (count, verdict, keys = {}) =>
  js({ n: { type: "range", count }, m: { type: "map", input: "n", columns: { verdict }, ...keys } });
const asking = async ({ row }, { ask }) => (await ask(columns, { about: { n: row.n } })).ok;
const approving = (questions) => Object.fromEntries(questions.map(({ token }) => [token, yes]));

test("a snippet's question has what it is about, and its place", async () => {
  const asked = [];
  const twice = async ({ row }, { ask }) =>
    [await ask(columns, { about: { n: row.n } }), await ask(columns)].length;
  await run(mapping(2, twice), { onAsk: ({ id, rows }) => (asked.push([id, rows]), yes) });
  assert.equal(Object.fromEntries(asked), {
    "m@#0": [{ n: 0 }],
    "m@#0.1": [{}],
    "m@#1": [{ n: 1 }],
    "m@#1.1": [{}],
  });
});

test("its arguments are checked, and it needs onAsk or a journal", async () => {
  for (const [given, mention] of [
    [[{ ok: "bool" }], '"columns": "ok"'],
    [[{}], "must name"],
    [[columns, { about: "a refund" }], '"about" must be'],
    [[columns, { about: { pay() {} } }], "cannot be stored"],
    [[columns, { timeout: "soon" }], '"timeout"'],
    [[columns, { otherwise: { ok: 1 } }], "true or false"],
    [[columns, { abuot: {} }], "abuot"],
  ])
    await rejection(
      run(
        mapping(1, (_, { ask }) => ask(given[0], given[1])),
        { onAsk: () => yes },
      ),
      "RunError",
      mention,
    );
  await rejection(run(mapping(1, asking), keepers["a store"]()()), "RunError", "onAsk", "journal");
});

for (const name of ["a journal", "a journal and a store"]) {
  test(`the rows of a map ask together, and no call is made again, with ${name}`, async () => {
    let made = 0;
    const draft = step("draft", () => ++made);
    const verdict = async ({ row }, { call, ask }) => {
      const about = { take: await call(draft, row.n) };
      return row.n % 1000 === 0 && (await ask(columns, { about }).catch(() => no)).ok;
    };
    const options = keepers[name]();
    const again = (answers?) => run(mapping(2001, verdict), { ...options(), answers });
    const questions = await waitingFor(again());
    assert.equal(idsOf(questions), ["m@#0", "m@#1000", "m@#2000"]);
    assert.equal(idsOf(await waitingFor(again(approving(questions.slice(1))))), ["m@#0"]);
    const result = await again(approving(questions));
    const approved = outputsOf(result).m.filter((row) => row.verdict);
    assert.equal([approved.length, made, result.operators.m.runs], [3, 2001, 1]);
  });

  const inALoop = (keys) =>
    js({
      n: { type: "range", count: 4 },
      s: { type: "loopStart", input: "n", each: { rows: 2 }, ...keys },
      m: { type: "map", input: "s", columns: { verdict: asking }, workers: 2 },
      e: { type: "loopEnd", input: "m" },
    });
  const limited = js({
    n: { type: "input" },
    m: { type: "map", input: "n", columns: { verdict: asking } },
    first: { type: "limit", input: "m", count: 3 },
  });
  function* endless() {
    for (let n = 0; ; n += 2) yield [{ n }, { n: n + 1 }];
  }
  for (const [shape, workflow, more] of [
    ["a pipelined loop", inALoop({}), () => ({ mode: "pipelined" })],
    ["pipelined lanes", inALoop({ concurrency: 2 }), () => ({ mode: "pipelined" })],
    ["an endless input before a limit", limited, () => ({ inputs: { n: endless() } })],
  ] as const) {
    test(`${shape} gives what it would with onAsk, when answered as it runs, with ${name}`, async () => {
      const expected = await report(workflow, { ...more(), onAsk: () => yes });
      const options = keepers[name]();
      for (;;) {
        const execution = start(workflow, { ...more(), ...options() });
        execution.events$.subscribe(
          ({ type, question }) => type === "asked" && execution.answer(question.token, yes),
        );
        const ended = await execution.result.catch((error) => error);
        if (ended.name !== "WaitingError") return assert.equal(JSON.parse(JSON.stringify(ended)), expected);
      }
    });
  }
}

test("so do the rows of several workers, and the call of one is not cut short by another's question", async () => {
  let [made, release] = [0];
  const asked = new Promise((resolve) => (release = resolve));
  const slow = step("slow", async () => (made++, await asked, await setImmediate(), true));
  const verdict = async (scope, context) => (
    scope.row.n === 1 && (await context.call(slow, 0)),
    asking(scope, context)
  );
  const workflow = mapping(0, verdict, { workers: 3 });
  workflow.operators.n = { type: "input" };
  const keeper = keepers["a journal"]();
  const options = () => ({
    ...keeper(),
    inputs: { n: [0, 1].map((n) => tableFromJSON([{ n }]).batches[0]).values() },
  });
  const execution = start(workflow, options());
  execution.events$.subscribe(({ type }) => type === "asked" && release());
  const questions = await waitingFor(execution.result);
  assert.equal(idsOf(questions), ["m@#0", "m@#1"]);
  const { operators } = await run(workflow, { ...options(), answers: approving(questions) });
  assert.equal([made, operators.m.runs], [1, 1]);
});

test("a snippet may catch the timeout of its question, or give an answer for that case", async () => {
  const options = keepers["a journal"]();
  const verdict = async ({ row }, { ask }) =>
    String(
      await ask(columns, { timeout: "1h", ...(row.n === 1 && { otherwise: no }) }).then(
        ({ ok }) => ok,
        (error) => error.name,
      ),
    );
  await waitingFor(run(mapping(2, verdict), options()));
  const { m } = outputsOf(await later(3_600_001, () => run(mapping(2, verdict), options())));
  assert.equal([m[0].verdict, m[1].verdict], ["TimeoutError", "false"]);
});

test("a retry is given the answer that the attempt before it had", async () => {
  let asked = 0;
  const verdict = async (scope, context) =>
    (await asking(scope, context)) && (context.attempt > 1 || scope.row.no.such);
  const workflow = mapping(1, verdict, { retry: { attempts: 2, delay: 0 } });
  const { m } = outputsOf(await run(workflow, { onAsk: () => ({ ok: ++asked === 1 }) }));
  assert.equal([m[0].verdict, asked], [true, 1]);
});

test("an iteration that is skipped leaves no question", async () => {
  const workflow = js({
    n: { type: "range", count: 3 },
    s: { type: "loopStart", input: "n", each: { rows: 2 } },
    m: {
      type: "map",
      input: "s",
      columns: {
        verdict: (scope, context) =>
          scope.row.n === 1 ? Promise.reject(new Error("down")) : asking(scope, context),
      },
    },
    e: { type: "loopEnd", input: "m", onError: "skip" },
  });
  const questions = await waitingFor(run(workflow, keepers["a journal"]()()));
  assert.is(new Set(questions.map(({ iterations }) => iterations[0].iteration)).size, 1);
});

test.run();
