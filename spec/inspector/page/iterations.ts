// The page tells of each iteration, and of the chosen one alone.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { range, step } from "dalsegno";
import { startTraced } from "dalsegno/inspector";
import * as assert from "uvu/assert";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { javascript, nested } from "../workflows.ts";
import {
  askFor,
  attempts,
  button,
  choose,
  chosen,
  counts,
  headline,
  inspected,
  loop,
  replayed,
  rows,
  shows,
  states,
  status,
  test,
  texts,
  withHours,
} from "./page-suite.ts";

const fail = (message: string, more = {}): never => {
  throw Object.assign(new Error(message), more);
};
const never = () => new Promise<never>(() => {});
const hasFocus = (locator) => () => locator.evaluate((element) => element === document.activeElement);

test("behind a row that waits to retry, the others are done or skipped, and each tells its own story", async () => {
  function score({ row: { n }, attempt }) {
    if (n === 1) fail("429", { retryAfter: "30m" });
    if (n === 2 && attempt === 1) fail("503");
    return n === 3 ? fail("404", { retryable: false }) : n * 10;
  }
  const { page } = await inspected(
    range(40).loop({
      id: "rows",
      each: { rows: 1 },
      concurrency: 4,
      onError: "skip",
      body: (row) =>
        row
          .map({ score }, { id: "score", retry: { attempts: 4, delay: 1 } })
          .map({ x: () => 1 }, { id: "after" }),
    }),
    { paused: false },
  );
  await shows(headline(page, "rows"), ["38 of 40 done"]);
  await shows(counts(page, "rows"), ["38 done", "1 skipped", "1 waiting to retry", "2 retried"]);
  await page.locator(".iterations li", { hasText: /^1waiting to retry.*429next in \d+ min$/ }).waitFor();

  await choose(page, "rows", "3");
  await shows(chosen(page), ["iteration 3 of rows", "skipped", "Skipped after 1 attempt of score."]);
  await shows(attempts(page), ["score · attempt 1", "failed"]);
  await shows(rows(page, "Failure of score"), ["3"]);
  assert.not.match(await page.locator(".chosen").innerText(), /429|503/);
  await button(page, "operator after").click();
  await shows(texts(page, '[aria-label="Output"] :is(p, td)'), ["It has given no rows in iteration 3."]);

  await button(page, "Overview").click();
  await choose(page, "rows", "2");
  await shows(chosen(page), ["iteration 2 of rows", "done", "Retried 1 time, then succeeded."]);
  await shows(attempts(page), ["score · attempt 1", "failed", "score · attempt 2", "done"]);
  await shows(async () => (await states(page)()).slice(2, 4), ["completed", "completed"]);
  await choose(page, "rows", "1");
  await shows(attempts(page), ["score · attempt 1", "failed", "score · attempt 2", "waiting to retry"]);

  await button(page, "Cancel").click();
  await shows(counts(page, "rows"), ["38 done", "1 skipped", "1 abandoned", "2 retried"]);
  await button(page, "2 retried").click();
  await shows(texts(page, ".iterations b"), ["1", "2"]);
});

test("a failure that a retry has made good is none, and a region at a breakpoint has its state marked", async () => {
  const { page, execution } = await inspected(
    javascript({
      numbers: { type: "range", count: 2 },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 } },
      call: {
        type: "script",
        input: "start",
        code: "if (attempt === 1) throw new Error('busy'); output = table",
        retry: { attempts: 2, delay: 1 },
      },
      after: { type: "map", input: "call", columns: { x: "1" } },
      end: { type: "loopEnd", input: "after" },
    }),
  );
  await execution.setBreakpoints([{ before: "after" }]);
  execution.resume();
  await shows(chosen(page), ["iteration 0 of start", "at a breakpoint", "Retried 1 time, then succeeded."]);
  await shows(texts(page, ".iterations span"), ["at a breakpoint · retried 1 time"]);
  await shows(attempts(page), [
    "call · attempt 1",
    "failed",
    "call · attempt 2",
    "done",
    "after",
    "at a breakpoint",
  ]);
  await shows(texts(page, ".phase"), ["The body has its rows."]);
  await shows(status(page), ["paused"]);
  await page.locator(".shape.region").nth(3).press("Enter");
  await shows(texts(page, ".statechart [aria-current=true]"), ["running"]);
});

test("an iteration that keeps the thread is the slowest, and not those that it holds up", async () => {
  const trace = join(temporaryFolder(), "run.trace");
  await withHours((pass) => {
    const code = ({ i, table }) => (i === 5 && pass(1), table);
    const workflow = javascript({
      numbers: { type: "range", count: 8 },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 3 },
      call: { type: "script", input: "start", code },
      end: { type: "loopEnd", input: "call" },
    });
    return startTraced(workflow, { trace, mode: "pipelined" }).result;
  });
  const { page } = await replayed(trace);
  await page.getByLabel("Order of start").selectOption("Slowest first");
  await shows(async () => (await texts(page, ".iterations b")())[0], "5");
  await button(page, "Time").click();
  await shows(
    async () => (await texts(page, '[aria-label="Slowest iterations of start"] span')())[0],
    "iteration 5",
  );
});

test("the trace of a killed run lists all that was under way", async () => {
  const trace = join(temporaryFolder(), "run.trace");
  const hang = step("hang", never);
  const flow = range(4).loop({
    id: "rows",
    each: { rows: 1 },
    concurrency: 4,
    body: (row) =>
      row
        .map({ a: ({ row: { n } }) => (n === 0 ? never() : 0) }, { id: "fetchIt" })
        .map(
          { b: ({ row: { n } }, { call }) => (n === 1 ? call(hang, n) : n === 2 ? fail("busy") : 0) },
          { id: "saveIt", retry: { attempts: 2, delay: "9m", maxDelay: "9m" } },
        ),
  });
  const execution = startTraced(flow, { trace });
  const isThere = (text: string) => /"path":\[3\],"state":"done"/.test(text) && text.includes('"retries":1');
  await shows(async () => isThere(readFileSync(trace, "utf8")), true);
  // A kill leaves the file as it is.
  writeFileSync(`${trace}.killed`, readFileSync(trace));
  execution.cancel();
  const { page } = await replayed(`${trace}.killed`);
  await shows(texts(page, ".under-way li"), [
    "fetchIt · iteration 0 of rows · running",
    "saveIt · step hang · iteration 1 of rows · running",
    "saveIt · iteration 2 of rows · waiting to retry",
  ]);
});

test("an iteration that is skipped inside a lane has its error and its row, in a trace of format 2 too", async () => {
  const live = range(6).loop({
    id: "batch",
    each: { rows: 2 },
    concurrency: 2,
    body: (batch) =>
      batch.loop({
        id: "row",
        each: { rows: 1 },
        onError: "skip",
        body: (row) =>
          row.map(
            { v: "row.n === 3 || (row.n === 4 && attempt === 1) ? null.boom : row.n * 10" },
            { id: "call", language: "javascript", retry: { attempts: 2, delay: 1 } },
          ),
      }),
  });
  const running = await inspected(live, { paused: false });
  for (const { page } of [
    running,
    await replayed(join(import.meta.dirname, "../fixtures/version-2-lanes.trace.gz")),
  ]) {
    await shows(headline(page, "batch"), ["3 of 3 done"]);
    await shows(counts(page, "row"), ["5 done", "1 skipped", "2 retried"]);
    await choose(page, "row", "1 › 1");
    await shows(chosen(page), ["iteration 1 › 1 of row", "skipped", "Skipped after 2 attempts of call."]);
    await shows(rows(page, "Failure of call"), ["3"]);
    assert.match(await page.locator(".trouble strong").innerText(), "reading 'boom'");
  }
  await choose(running.page, "batch", "1");
  await shows(chosen(running.page), ["iteration 1 of batch", "done", "Retried 1 time."]);
});

test("an iteration that a trace has dropped says so, with its error and nothing of another, in format 2 too", async () => {
  const trace = join(temporaryFolder(), "run.trace");
  const workflow = javascript({
    numbers: { type: "range", count: 200 },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 } },
    call: { type: "map", input: "start", columns: { v: "row.n === 70 ? null.boom : 0" } },
    end: { type: "loopEnd", input: "call", onError: "skip" },
  });
  await startTraced(workflow, { trace, traceMegabytes: 1 }).result;
  for (const path of [trace, join(import.meta.dirname, "../fixtures/version-2-gap.trace.gz")]) {
    const { page } = await replayed(path);
    assert.match(
      await page.locator(".notice").first().innerText(),
      /^What happened after iteration \d+ of start and before iteration \d+ of start was dropped/,
    );
    await shows(counts(page, "start"), ["199 done", "1 skipped"]);
    await askFor(page, "start", 70);
    await shows(chosen(page), ["iteration 70 of start", "skipped", "Skipped after 1 attempt of call."]);
    assert.match(await page.locator(".chosen").innerText(), /reading 'boom'[^]*were dropped/);
    assert.equal([await loop(page, "start")(), await texts(page, ".loop .state")()], [[], ["iteration 70"]]);
    await askFor(page, "start", 198);
    await shows(loop(page, "start"), ["iteration 198", "i", "198", "198"]);
  }
});

test("a lane at a breakpoint shows its variables, and offers no edit", async () => {
  const flow = range(4).loop({
    id: "rows",
    each: { rows: 1 },
    concurrency: 2,
    body: (row) => row.map({ x: () => 1 }),
  });
  const { page, execution } = await inspected(flow.build({ language: "javascript" }));
  for (const i of [0, 3]) {
    await execution.setBreakpoints([{ loop: "rows", when: `i === ${i}` }]);
    execution.resume();
    await shows(chosen(page), [`iteration ${i} of rows`, "at a breakpoint", ""]);
    await shows(loop(page, "rows"), [`iteration ${i}`, "i", `${i}`, ""]);
    await shows(status(page), ["paused"]);
  }
  assert.is(await page.locator(".variables button").count(), 0);
});

test("the editor takes a date's own text, gives the focus back, and leaves a failure's values", async () => {
  const initialization = "at = { day: new Date(0) }; size = 1; twice = (x) => 2 * x";
  const { page, execution } = await inspected(
    javascript({
      numbers: { type: "range", count: 2 },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 }, initialization },
      call: {
        type: "map",
        input: "start",
        columns: { v: "i === 0 ? null.boom : at.day.getUTCFullYear() * size" },
      },
      end: { type: "loopEnd", input: "call", onError: "skip" },
    }),
  );
  await execution.setBreakpoints([{ onFailure: true }]);
  execution.resume();
  await shows(
    () => page.locator(".variables button").evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel)),
    ["Edit at", "Edit size"],
  );

  await button(page, "Edit size").click();
  await page.keyboard.press("Escape");
  await shows(hasFocus(button(page, "Edit size")), true);
  assert.is(await button(page, "Set").count(), 0);
  await page.keyboard.press("Enter");
  await page.getByLabel("size =").fill("2");
  await page.keyboard.press("Enter");
  await shows(texts(page, ".variables tr:has([aria-label='Edit size']) td"), ["1", "1", "2"]);
  await shows(hasFocus(button(page, "Edit size")), true);

  await button(page, "Edit at").click();
  await page.getByLabel("at =").fill((await page.getByLabel("at =").inputValue()).replace("1970", "2001"));
  await page.keyboard.press("Enter");
  await shows(hasFocus(button(page, "Edit at")), true);
  execution.resume();
  assert.is((await execution.result).outputs.end.get(0).v, 4002);
});

test("an outer loop's variables have no pencil while an inner loop holds them", async () => {
  const { page, execution } = await inspected(nested());
  await execution.step();
  await shows(
    () => page.locator(".variables button").evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel)),
    ["Edit i"],
  );
  await execution.step("outer");
  await shows(
    () => page.locator(".variables button").evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel)),
    ["Edit factor"],
  );
});
