import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startTraced } from "dalsegno/inspector";
import { openJournal } from "dalsegno/journal";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { History } from "../../../lib/inspector/history/history.ts";
import { readTrace } from "../../../lib/inspector/trace/read-trace.ts";
import { Stopwatch } from "../../../lib/inspector/trace/stopwatch.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { javascript } from "../workflows.ts";

async function traced(workflow, options = {}) {
  const trace = join(temporaryFolder(), "run.trace");
  await startTraced(workflow, { trace, ...options }).result.catch(() => {});
  const history = new History(1e9);
  await readTrace(trace, (line) => history.add(line));
  return { history, text: readFileSync(trace, "utf8") };
}

const told = ({ history }, loop: string) =>
  history.iterations
    .of(loop)
    .map(({ path, state, retries = 0, made = 0, reused = 0, cost = 0, error }) =>
      [path.join("."), state, retries, made, reused, cost, ...(error ? [error.reason] : [])].join(" "),
    )
    .toSorted();

const source = `
import { range, step } from ${JSON.stringify(pathToFileURL(join(import.meta.dirname, "../../../dist/lib/index.js")))};
const price = step("price", (n, { attempt }) => {
  if (n === 3 || (n === 0 && attempt === 1)) throw new Error("no " + n);
  return n;
}, { retry: { attempts: 2, delay: 1 }, cost: () => 2 });
const inner = (batch) => batch.loop({
  id: "row", each: { rows: 1 },
  body: (row) => row.map({ v: ({ row }, { call }) => call(price, row.n) }),
});
export const flowOf = (concurrency) => range(4).loop({ id: "batch", each: { rows: 2 }, concurrency, onError: "skip", body: inner });
export default flowOf(2);
`;

test("an iteration's record is the same in any lane, thread and mode", async () => {
  const module = pathToFileURL(join(temporaryFolder({ "flow.mjs": source }), "flow.mjs"));
  const { flowOf, default: flow } = await import(module.href);
  for (const [workflow, options] of [
    [flowOf(1), {}],
    [flowOf(1), { mode: "pipelined" }],
    [flow, {}],
    [flow, { threads: 2, module }],
  ]) {
    const seen = await traced(workflow, options);
    assert.equal(told(seen, "batch"), ["0 done 1 2 0 4", "1 skipped 1 1 0 2 Error: no 3"]);
    assert.equal(told(seen, "row"), [
      "0.0 done 1 1 0 2 no 0",
      "0.1 done 0 1 0 2",
      "1.0 done 0 1 0 2",
      "1.1 abandoned 1 0 0 0 no 3",
    ]);
    assert.equal(seen.history.summary.now.tasks, {});
  }
  const job = { journal: openJournal(":memory:"), job: "twice" };
  await flow.run(job);
  assert.is(told(await traced(flow, job), "batch")[0], "0 done 0 0 2 0");
});

test("no secret, name of `setup` or credential in a message is traced", async () => {
  const workflow = {
    ...javascript({
      numbers: { type: "range", count: 2 },
      start: {
        type: "loopStart",
        input: "numbers",
        each: { rows: 1 },
        initialization: "copy = { key, pin }; code = pin",
      },
      named: { type: "script", input: "start", code: "output = [{ [key]: key }]" },
      call: { type: "map", input: "named", columns: { v: "fail()" }, retry: { attempts: 2, delay: 1 } },
      end: { type: "loopEnd", input: "call", onError: "skip" },
    }),
    setup:
      "const client = 'dummy-client'; function fail() { throw new Error('https://me:dummy-word@127.0.0.1/?key=dummy-query') }",
    parameters: { key: { type: "text", secret: true }, pin: { type: "integer", secret: true } },
  };
  const { text } = await traced(workflow, { parameters: { key: "dummy-key", pin: 987654321 } });
  assert.match(text, "https://me:***@127.0.0.1/?key=***");
  assert.match(text, '"name":"copy"');
  assert.not.match(text, /dummy|987654321|"client".*"text"/);
});

test("the cells of a json column keep their kinds apart", async () => {
  const rows = [{ v: "1" }, { v: 1 }, { v: { a: [null] } }, { v: null }];
  const { history } = await traced(javascript({ mixed: { type: "values", rows } }));
  const { columns, rows: shown } = history.summary.now.ports["worker:mixed"].preview!;
  assert.equal([columns, shown.flat()], [[{ name: "v", type: "json" }], ['"1"', "1", "{a: [null]}", null]]);
});

test("the time that writing a trace takes is left out", () => {
  const clock = new Stopwatch();
  const began = performance.now();
  clock.leaveOut(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30));
  const counted = clock.now();
  assert.ok(performance.now() - began - counted > 25);
});

test.run();
