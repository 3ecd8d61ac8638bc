import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startTraced } from "dalsegno/inspector";
import * as assert from "uvu/assert";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { concurrent, counting, nested, thirty } from "../workflows.ts";
import {
  button,
  headline,
  loop,
  test,
  inspected,
  replayed,
  rows,
  shows,
  states,
  status,
  texts,
} from "./page-suite.ts";

test("stepping through the 3 x 3 loop shows each iteration's states, counters and variables", async () => {
  const { page } = await inspected(nested());
  await shows(status(page), ["paused"]);
  await shows(states(page), Array(6).fill("uninitialized"));
  await shows(texts(page, ".loop .state"), ["not entered", "not entered"]);
  assert.equal([await page.locator(".link").count(), await page.locator("g.jump").count()], [5, 2]);

  for (let step = 0; step < 9; step++) {
    const [outer, i] = [Math.floor(step / 3), step % 3];
    await (step % 2 ? page.keyboard.press("s") : button(page, "Step").click());
    await shows(loop(page, "inner"), [`iteration ${i}`, "i", `${i}`, `${i + 1}`]);
    await shows(loop(page, "outer"), [`iteration ${outer}`, "factor", `${outer + 1}`, ""]);
    await shows(states(page), [...Array(5).fill("completed"), outer > 0 ? "completed" : "uninitialized"]);
    await shows(texts(page, ".controller .state-label"), ["paused"]);
  }
  await shows(texts(page, '[aria-label="Loop inner"] .phase'), ["Exited, since i < table.numRows is false."]);
  await shows(() => page.locator('[aria-label="Plot of i"] circle:not(.marked)').count(), 9);

  await shows(status(page), ["paused"]);
  await page.keyboard.press("r");
  await shows(status(page), ["completed"]);
  await button(page, "port outerEnd").click();
  await shows(
    async () => (await rows(page, "Output")()).filter((_, at) => at % 2),
    "1 2 3 2 4 6 3 6 9".split(" "),
  );
});

test("scrubbing back shows every actor as it was at that message, and the envelope", async () => {
  const { page } = await inspected(nested(), { paused: false });
  await shows(status(page), ["completed"]);
  await page.getByLabel("Filter by loop").selectOption({ label: "inner" });
  await page.getByLabel("Iteration of outer").fill("1");
  await page.getByLabel("Iteration of inner").fill("0");
  await shows(async () => [...new Set(await texts(page, ".messages .path")())], ["1 › 0"]);
  await shows(loop(page, "outer"), ["iteration 1", "factor", "2", ""]);

  await page.locator(".messages .kind-state", { hasText: "store → times" }).first().click();
  await shows(states(page), ["completed", "completed", "completed", "running", "completed", "completed"]);
  await shows(texts(page, ".particulars p:first-child"), [
    "loop_start_id outer · loop_counter 1 · iteration 1",
  ]);
  await page.keyboard.press("ArrowRight");
  await shows(texts(page, ".particulars p:first-child"), [
    "loop_start_id inner · loop_counter 0 · iteration 0",
  ]);
  await button(page, "operator times").click();
  await shows(texts(page, ".statechart [aria-current=true]"), ["running"]);
  await shows(rows(page, "Input from inner"), ["1"]);

  await page.keyboard.press("End");
  await shows(texts(page, ".statechart [aria-current=true]"), ["terminated"]);
  await page.getByLabel("Scrub").fill("1");
  await shows(texts(page, ".region .state"), ["running", ...Array(5).fill("idle")]);
});

test("a failure names the operator, snippet, line and iterations, and leads to its moment", async () => {
  const { page } = await inspected(nested("1 +\n(factor === 2 && row.n === 3 ? null.boom : 0)"));
  await button(page, "Resume").click();
  await shows(status(page), ["failed"]);
  await shows(texts(page, "[role=alert] b"), ["times", "columns.product", "2", "1", "2"]);
  assert.match(await page.getByRole("alert").innerText(), "reading 'boom'");
  await button(page, "Show that moment").click();
  await shows(texts(page, ".statechart [aria-current=true]"), ["failed"]);
  await shows(texts(page, ".failed-line"), ["(factor === 2 && row.n === 3 ? null.boom : 0)"]);
  await shows(rows(page, "Input from inner"), ["3"]);
  await shows(texts(page, '[aria-label="Input from inner"] .caption'), ["Iteration 1 › 2 · 1 row"]);
});

test("a page reloaded mid-run catches up, pauses the run, finds an old iteration and cancels", async () => {
  const { page, execution } = await inspected(counting(1e6), { historyMegabytes: 0.2 });
  await page.getByLabel("Filter by loop").selectOption({ label: "start" });
  await page.getByLabel("Iteration of start").fill("12");
  await button(page, "Run to it").click();
  await shows(loop(page, "start"), ["iteration 12", "i", "12", "13", "square", "144", "169"]);
  await shows(status(page), ["paused"]);

  await button(page, "Resume").click();
  // A reload could otherwise cut off the command on its way.
  await shows(status(page), ["running"]);
  await page.reload();
  await page
    .getByText(/after iteration \d+ of start and before iteration \d+ of start was dropped/)
    .waitFor();
  await shows(status(page), ["running"]);
  await page.keyboard.press("p");
  await shows(status(page), ["paused"]);
  await execution.step();
  const { i } = (await execution.variables()).start as { i: number };
  await shows(
    async () => (await loop(page, "start")()).slice(0, 4),
    [`iteration ${i - 1}`, "i", `${i - 1}`, `${i}`],
  );

  await page.getByLabel("Filter by loop").selectOption({ label: "start" });
  await page.getByLabel("Iteration of start").fill("41");
  await shows(loop(page, "start"), ["iteration 41", "i", "41", "42", "square", "1681", "1764"]);
  // To run to an iteration that is past would be to run to the end.
  for (const kind of ["DCMs", "State frames", "Data frames", "Store writes"])
    await button(page, kind).click();
  await shows(texts(page, ".timeline .empty"), [
    "No message that is still kept passes this filter, and none will: start is past iteration 41.",
  ]);
  await page.getByRole("heading", { name: "Timeline" }).click();
  await page.keyboard.press("Shift+X");
  await shows(status(page), ["cancelled"]);
});

test("ids, cells, variables and errors that contain HTML stay text", async () => {
  const html = `<img src=x onerror="document.title='hit'">`;
  const operators = Object.fromEntries([
    ["__proto__", { type: "values", rows: [{ [html]: html }, { [html]: html }] }],
    [html, { type: "loopStart", input: "__proto__", initialization: `i = 0; text = \`${html}\`` }],
    ["constructor", { type: "loopEnd", input: html, update: "throw new Error(text)" }],
  ]);
  const { page } = await inspected({ language: "javascript", operators }, { paused: false, title: html });
  await shows(texts(page, "[role=alert] strong"), [`Error: ${html}`]);
  await shows(texts(page, "h1, .link-like"), [html, html]);
  assert.ok((await texts(page, ".variables td")()).includes(JSON.stringify(html)));
  await button(page, "port __proto__").click();
  await shows(rows(page, "Output"), [html, html]);
  assert.equal([await page.locator("img").count(), await page.title()], [0, `${html} · dalsegno`]);
});

test("a concurrent loop shows its lanes, and each actor of an operator", async () => {
  const { page } = await inspected(concurrent, { paused: false });
  await shows(status(page), ["completed"]);
  await shows(headline(page, "inner"), ["12 done"]);
  await button(page, "operator twice").click();
  await shows(texts(page, ".actor-list code"), ["lane:start#1/worker:twice", "lane:start#2/worker:twice"]);
  await button(page, "port plus").click();
  await shows(texts(page, '[aria-label="Output"] .caption'), ["First 10 of 12 rows"]);
});

test("thirty operators are all in sight, apart, and inside their loops", async () => {
  const { page } = await inspected(thirty);
  await button(page, "Fit the graph").click();
  await page.locator(".canvas.far").waitFor();
  const boxes = (selector: string) =>
    page.locator(selector).evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  const within = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
  const overlap = (a, b) =>
    a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const [operators, [frame], [fit]] = await Promise.all(
    [".operator > .body", ".graph", '[aria-label="loop fit"] > .body'].map(boxes),
  );
  assert.is(
    operators.filter((box) => within(box, frame) && !operators.some((other) => overlap(box, other))).length,
    30,
  );
  assert.is(operators.filter((box) => within(box, fit)).length, 7);
});

test("a jump goes around a side branch", async () => {
  const workflow = nested();
  workflow.operators.side = { type: "limit", input: "times", count: 1 };
  const { page } = await inspected(workflow);
  const crossed = await page.locator("g.jump path").evaluateAll((paths: SVGPathElement[]) =>
    paths.flatMap((path) =>
      Array.from({ length: Math.floor(path.getTotalLength()) - 6 }, (_, at) => {
        const { x, y } = path.getPointAtLength(at + 3).matrixTransform(path.getScreenCTM()!);
        return document.elementsFromPoint(x, y).some((each) => each.closest(".shape.region"));
      }),
    ),
  );
  assert.equal([...new Set(crossed)], [false]);
});

test("a trace replays without controls, and one that is cut short says so", async () => {
  const trace = join(temporaryFolder(), "run.trace");
  await startTraced(nested(), { trace }).result;
  const text = readFileSync(trace, "utf8");
  writeFileSync(trace, text.slice(0, text.indexOf('"path":[1,2]')));
  const { page, close } = await replayed(trace);
  await shows(status(page), ["cut short"]);
  await shows(loop(page, "inner"), ["iteration 1", "i", "1", "2"]);
  assert.match(await page.locator(".notice").innerText(), /^This trace stops after \d+ messages/);
  assert.is(await button(page, "Step").count(), 0);

  await close();
  await page.getByText("server does not answer").waitFor();
});
