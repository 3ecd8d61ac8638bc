import { filter, firstValueFrom } from "rxjs";
import * as assert from "uvu/assert";
import { counting, javascript, nested } from "../workflows.ts";
import {
  button,
  chosen,
  loop,
  test,
  inspected,
  rows,
  shows,
  states,
  status,
  texts,
  withHours,
} from "./page-suite.ts";

const eachRow = (body, start = {}, end = {}) =>
  javascript({
    numbers: { type: "range", count: 6 },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, ...start },
    m: { type: "map", input: "start", ...body },
    end: { type: "loopEnd", input: "m", ...end },
  });

test("a breakpoint stops before an operator each time, until it is taken away", async () => {
  const { page } = await inspected(nested());
  await button(page, "operator times").click();
  await button(page, "Pause before it runs").click();
  await page.locator(".operator .breakpoint").waitFor();
  for (const n of ["1", "2"]) {
    await button(page, "Resume").click();
    await shows(rows(page, "Input from inner"), [n]);
    await shows(status(page), ["paused"]);
    await shows(async () => (await states(page)())[3], "at a breakpoint");
  }
  await button(page, "Breakpoints").click();
  await button(page, "Remove the breakpoint").click();
  await shows(() => page.locator(".breakpoint").count(), 0);
  await button(page, "Resume").click();
  await shows(status(page), ["completed"]);
});

test("a condition stops a loop, whose variables can then be edited; slips are refused where they were typed", async () => {
  const { page, execution } = await inspected(counting(10));
  await page.getByRole("button", { name: "start", exact: true }).click();
  await page.getByLabel("Pause when").fill("i ===");
  await button(page, "Add").click();
  await page.locator("form .refusal").waitFor();
  await page.getByLabel("Pause when").fill(`i === 3 || "<img src=x>" === ""`);
  await button(page, "Add").click();
  await page.locator(".breakpoints .what").waitFor();
  await button(page, "Resume").click();
  await shows(loop(page, "start"), ["iteration 3", "i", "3", "", "square", "9", ""]);
  assert.match(await page.locator(".reason").innerText(), `i === 3 || "<img src=x>" === "" in "start" holds`);

  await button(page, "Edit i").click();
  await page.getByLabel("i =").fill("4 + 4");
  await button(page, "Set").click();
  assert.match(await page.locator("form .refusal").innerText(), "That is not JSON");
  await page.getByLabel("i =").fill("8");
  await page.keyboard.press("Enter");
  await shows(loop(page, "start"), ["iteration 3", "i", "8", "", "square", "9", ""]);
  await button(page, "Resume").click();
  assert.is((await execution.result).loops.start.iterations, 5);
  assert.is(await page.locator("img").count(), 0);
});

test("a breakpoint on a failure shows its row before the run ends", async () => {
  const { page, execution } = await inspected(eachRow({ columns: { v: "row.n === 2 ? null.boom : 0" } }));
  await button(page, "Breakpoints").click();
  await button(page, "Pause on a failure").click();
  await page.locator(".switch[aria-pressed=true]").waitFor();
  await button(page, "Resume").click();
  await page.locator(".reason", { hasText: "reading 'boom'" }).getByRole("button").click();
  await shows(rows(page, "Failure of m"), ["2"]);
  assert.is(execution.status, "paused");
  await button(page, "Resume").click();
  await shows(status(page), ["failed"]);
});

test("a breakpoint on a failure shows each timeout, also of a question that was never answered", async () => {
  for (const [body, subject] of [
    [{ type: "script", code: () => new Promise(() => {}) }, () => "the attempt took longer than"],
    [{ type: "ask", columns: { approved: "boolean" } }, (i) => `the question "m@${i}" had no answer within`],
  ] as const) {
    const { page, execution } = await inspected(eachRow({ ...body, timeout: 20 }, {}, { onError: "skip" }));
    await execution.setBreakpoints([{ onFailure: true }]);
    await button(page, "operator m").click();
    for (const iteration of [0, 1]) {
      await button(page, "Resume").click();
      await shows(texts(page, ".trouble :is(strong, .caption)"), [
        `TimeoutError: ${subject(iteration)} its timeout of 20 ms`,
        `Iteration ${iteration}`,
      ]);
      await shows(status(page), ["paused"]);
    }
  }
});

test("waiting out a retry's delay, or a rate, is a state that the page shows", async () => {
  const retry = { attempts: 3, delay: "60m", maxDelay: "60m" };
  const { page } = await inspected(eachRow({ type: "script", code: "null.boom", retry }), { paused: false });
  await shows(async () => (await states(page)())[2], "waits to retry");
  await page.locator(".iterations li", { hasText: /waiting to retry.*next in [5-7]\d min/ }).waitFor();
  await button(page, "operator m").click();
  await shows(texts(page, ".definition dt"), ["code", "retry"]);
  await page.locator(".shape.region[data-state=waitingToRetry]").press("Enter");
  await shows(texts(page, ".statechart [aria-current=true]"), ["waiting to retry"]);
  assert.ok((await page.locator(".statechart [aria-current=true] text").boundingBox())!.height >= 9);

  const rated = await inspected(eachRow({ columns: { v: "1" }, rate: { count: 1, per: "100m" } }), {
    paused: false,
  });
  await shows(async () => (await states(rated.page)())[2], "waits for its rate");
});

for (const concurrency of [1, 3]) {
  test(`a loop lists its failed iterations, and a click goes to each, at concurrency ${concurrency}`, async () => {
    const body = { columns: { v: "row.n % 3 === 1 ? null.boom : 0" }, retry: { attempts: 2, delay: 1 } };
    const { page } = await inspected(eachRow(body, { concurrency }, { onError: "skip" }), { paused: false });
    await shows(status(page), ["completed"]);
    await shows(texts(page, ".iterations b"), ["1", "4"]);
    for (const [at, n] of ["1", "4"].entries()) {
      await page.locator(".iterations button").nth(at).click();
      await shows(rows(page, "Failure of m"), [n]);
      await shows(chosen(page), [`iteration ${n} of start`, "skipped", "Skipped after 2 attempts of m."]);
    }
    await button(page, "operator m").click();
    await page.getByLabel("Work", { exact: true }).filter({ hasText: "retried 2 times" }).waitFor();
  });
}

test("a question is answered on the page, and a wrong answer leaves it open", async () => {
  const draft = "<img src=x> ".repeat(20);
  const workflow = javascript({
    drafts: { type: "values", rows: [{ draft }] },
    review: {
      type: "ask",
      input: "drafts",
      columns: { approved: "boolean", score: "integer", share: "float", note: "text" },
    },
  });
  const { page, execution } = await inspected(workflow, { paused: false });
  await shows(rows(page, "Question of review"), [draft]);
  await shows(states(page), ["completed", "waits for answer"]);
  await page.getByLabel("approved").selectOption("true");
  await page.getByLabel("score").fill("high");
  await page.getByLabel("share").fill(".5");
  await page.getByLabel("note").fill("42");
  // What is half typed outlasts a look elsewhere.
  await button(page, "Time").click();
  await button(page, "Overview").click();
  await button(page, "Answer").click();
  assert.match(await page.locator("form .refusal").innerText(), /"score".*expected an integer/);
  await page.getByLabel("score").fill("7");
  await button(page, "Answer").click();
  const { outputs } = await execution.result;
  assert.equal(outputs.review.get(0), { draft, approved: true, score: 7, share: 0.5, note: "42" });
  await shows(() => page.locator(".question, .asking, img").count(), 0);
});

test("the time goes to the slow operator and the slow iteration, and a pause counts for none", async () => {
  let pass: (hours: number) => void;
  const workflow = eachRow({});
  workflow.operators.m = {
    type: "script",
    input: "start",
    code: async ({ i }) => (await Promise.resolve(), i === 5 && pass(1), []),
  };
  const { page, execution } = await inspected(workflow);
  await execution.setBreakpoints([{ before: "end" }]);
  await withHours(async (given) => {
    pass = given;
    const paused = firstValueFrom(execution.events$.pipe(filter(({ type }) => type === "paused")));
    execution.resume();
    await paused;
    pass(2);
    await execution.setBreakpoints([]);
    execution.resume();
    await execution.result;
  });
  await shows(status(page), ["completed"]);
  await button(page, "Time").click();
  const first = (label: string) => async () => (await texts(page, `[aria-label="${label}"] .bar span`)())[0];
  await shows(first("Time by operator"), "m");
  await shows(first("Slowest iterations of start"), "iteration 5");
  await page.getByLabel("Slowest iterations of start").getByRole("button").first().click();
  await shows(() => page.getByLabel("Iteration of start").inputValue(), "5");
});
