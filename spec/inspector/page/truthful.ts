// What the page says of a run is so, above all when the run hangs, fails or runs ahead.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { icebergStore } from "dalsegno/iceberg";
import { startTraced } from "dalsegno/inspector";
import * as assert from "uvu/assert";
import { dalsegno, startDalsegno } from "../../support/dalsegno.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { counting, javascript, nested, twoLoops } from "../workflows.ts";
import {
  askFor,
  button,
  headline,
  loop,
  test,
  open,
  inspected,
  replayed,
  rows,
  shows,
  states,
  status,
  texts,
} from "./page-suite.ts";

const around = (start, body, end = {}) =>
  javascript({
    numbers: { type: "range", count: 12 },
    start: { type: "loopStart", input: "numbers", ...start },
    m: { type: "map", input: "start", ...body },
    end: { type: "loopEnd", input: "m", ...end },
  });

const hanging = around(
  { each: { times: 50 } },
  { columns: { v: "(() => { if (i === 30) for (console.error('hung'); ; ); })()" } },
);
const children: ReturnType<typeof startDalsegno>["child"][] = [];
test.after(() => children.forEach((child) => child.kill("SIGKILL")));

function startHanging(...flags: string[]) {
  const cwd = temporaryFolder({ "hangs.json": JSON.stringify(hanging) });
  const started = startDalsegno(["run", "hangs.json", ...flags], { cwd });
  children.push(started.child);
  return { ...started, cwd };
}

for (const [signal, name] of [
  ["SIGKILL", "run.trace"],
  ["SIGINT", "run.trace.gz"],
] as const) {
  test(`the trace of a run that hangs ends in that iteration and operator, after ${signal}`, async () => {
    const { child, printed, finished, cwd } = startHanging("--trace", name);
    await printed("hung");
    child.kill(signal);
    await finished;
    const { page } = await replayed(join(cwd, name));
    await shows(loop(page, "start"), ["iteration 30", "i", "30", ""]);
    await shows(states(page), ["completed", "completed", "running", "completed"]);
    await shows(texts(page, ".under-way li"), ["m · iteration 30 of start · running"]);
  });
}

test("a live page answers while a snippet is busy, and says what a pause or a cancel waits for", async () => {
  const { child, printed } = startHanging("--inspect");
  const page = await open(/Inspector: (\S+)/.exec(await printed("The run is paused"))![1]);
  await button(page, "Resume").click();
  await printed("hung");
  await page.reload();
  await shows(loop(page, "start"), ["iteration 30", "i", "30", ""]);
  await button(page, "Pause").click();
  await shows(status(page), ["pausing, waiting for m"]);
  await button(page, "Resume").click();
  await shows(status(page), ["running"]);
  await button(page, "Cancel").click();
  await shows(status(page), ["cancelling, waiting for m"]);
  child.kill("SIGKILL");
});

test("an operator that a pause waits for is running, not paused", async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const workflow = around({ each: { times: 2 } }, {});
  workflow.operators.m = { type: "script", input: "start", code: () => held.then(() => []) };
  const { page } = await inspected(workflow, { paused: false });
  await shows(async () => (await states(page)())[2], "running");
  await button(page, "Pause").click();
  await page.locator(".messages li", { hasText: /pause.*→ m/ }).waitFor();
  await shows(status(page), ["pausing, waiting for m"]);
  assert.is((await states(page)())[2], "running");
  assert.ok(await button(page, "Resume").isEnabled());
  release();
  await shows(status(page), ["paused"]);
});

test("the jump DCM is sent before the state is written, and arrives after", async () => {
  const { page } = await inspected(counting(3), { paused: false });
  await shows(status(page), ["completed"]);
  await askFor(page, "start", 1);
  await shows(async () => [...new Set(await texts(page, ".messages .path")())], ["1"]);
  const names = await texts(page, ".messages .what b")();
  const at = names.indexOf("jumpToOperatorRegion");
  assert.equal(names.slice(at, at + 3), ["jumpToOperatorRegion", "writeState", "workerCompleted"]);
  const jump = page.locator(".messages li").nth(at);
  await jump.click();
  const number = Number(await jump.locator(".number").innerText());
  assert.match(await jump.locator(".particulars").innerText(), `arrived after message ${number + 2}`);
  const arrow = page.locator(".arrow[aria-current=true]");
  const columns =
    Number(await arrow.locator("line").getAttribute("x2")) /
    Number(await arrow.locator("rect").getAttribute("width"));
  assert.is(columns.toFixed(1), "2.5");
});

test("a loop that has exited cannot be stepped, nor an iteration past its last be run to", async () => {
  const { page, execution } = await inspected(twoLoops());
  await execution.step("first");
  await execution.step("first");
  await page.getByRole("button", { name: "first", exact: true }).click();
  await shows(
    () => button(page, "Step first").getAttribute("title"),
    "There is no step to take: first has exited after iteration 1",
  );
  assert.ok(await button(page, "Step first").isDisabled());
  await execution.step("second");
  await askFor(page, "second", 9);
  await shows(texts(page, ".timeline .empty"), [
    "No message passes this filter, and none will: the last iteration of second is 5.",
  ]);
});

test("a run to an iteration that turns out not to come pauses with the reason, before what follows", async () => {
  const after: unknown[] = [];
  const { page } = await inspected(twoLoops(() => after.push(1)));
  await askFor(page, "first", 7);
  await button(page, "Run to it").click();
  await shows(texts(page, ".reason"), [
    "Paused: That iteration cannot come: first has exited after iteration 1",
  ]);
  assert.equal(after, []);
});

test("an iteration of a concurrent loop shows its own variables and rows", async () => {
  const workflow = around({ each: { rows: 1 }, concurrency: 4 }, { columns: { tens: "row.n * 10" } });
  const { page } = await inspected(workflow, { paused: false });
  await shows(status(page), ["completed"]);
  for (const i of [8, 0, 11]) {
    await askFor(page, "start", i);
    await button(page, "Overview").click();
    await shows(async () => (await loop(page, "start")()).slice(0, 3), [`iteration ${i}`, "i", `${i}`]);
    await button(page, "operator m").click();
    await shows(rows(page, "Input from start"), [`${i}`]);
    await shows(rows(page, "Output"), [`${i}`, `${i * 10}`]);
  }
});

test("a command that runs nothing leaves the earlier trace", async () => {
  const cwd = temporaryFolder({
    "good.json": JSON.stringify(nested()),
    "bad.json": JSON.stringify(nested("1 +")),
  });
  const run = (file: string) => dalsegno(["run", file, "--store", "store", "--trace", "run.trace"], { cwd });
  await run("good.json");
  const recorded = readFileSync(join(cwd, "run.trace"), "utf8");
  assert.match(
    (await run("good.json")).stderr,
    "Nothing ran, so the trace run.trace is still that of an earlier run",
  );
  assert.is((await run("bad.json")).status, 2);
  assert.ok(readFileSync(join(cwd, "run.trace"), "utf8") === recorded);
  const { page } = await replayed(join(cwd, "run.trace"));
  await shows(headline(page, "inner"), ["9 done"]);
});

test("the failing row is in sight with its input, whatever other lanes are at", async () => {
  const workflow = around(
    { each: { rows: 20 }, concurrency: 3 },
    { columns: { v: "row.n === 37 ? null.boom : 0" } },
  );
  workflow.operators.numbers.count = 60;
  const { page } = await inspected(workflow, { paused: false });
  await shows(texts(page, ".iteration b"), ["iteration 1"]);
  await button(page, "Show that moment").click();
  await shows(rows(page, "Failure of m"), ["37"]);
  await shows(texts(page, ".trouble .caption"), ["Iteration 1 · on row 17 of its input, counting from 0"]);
  const input = page.getByLabel("Input from start");
  await shows(() => input.locator(".caption").first().innerText(), "Iteration 1 · First 10 of 20 rows");
  assert.ok((await input.locator("td").first().boundingBox())!.y < 600);
  await page.keyboard.press("End");
  await shows(texts(page, ".messages li[aria-current=true] b"), ["terminate"]);
  await shows(texts(page, ".statechart [aria-current=true]"), ["failed"]);
});

test("a loop says whether it converged, ran out or reached its cap", async () => {
  const operators = { one: { type: "range", count: 1 } };
  const ends = {
    converges: ["x > 0.2"],
    justInTime: ["x > 0.04"],
    runsOut: ["x > 0"],
    capped: ["x > 0", 2],
  } as const;
  for (const [id, [condition, maxIterations]] of Object.entries(ends)) {
    operators[id] = { type: "loopStart", input: "one", each: { times: 5 }, initialization: "x = 1" };
    const cap = maxIterations && { maxIterations, onMaxIterations: "stop" };
    operators[`${id}End`] = { type: "loopEnd", input: id, update: "x /= 2", condition, ...cap };
  }
  const { page } = await inspected(javascript(operators), { paused: false });
  await shows(
    () =>
      Promise.all(
        Object.keys(ends).map((id) => page.locator(`[aria-label="Loop ${id}"] .phase`).innerText()),
      ),
    [
      "Exited after 3 of 5 parts, since x > 0.2 is false.",
      "Exited, since x > 0.04 is false.",
      "Ran out after the last of 5 parts, although x > 0 still holds.",
      "Stopped at its maxIterations, although x > 0 still holds.",
    ],
  );
});

test("a NaN is marked in its plot, and tables and lists show their changes and contents", async () => {
  const initialization =
    "i = 0; loss = 1; far = Array(30).fill(0); same = Array(30).fill(0); centres = [{ x: 1 }]";
  const update = "i += 1; loss = i < 3 ? loss / 2 : NaN; far[29] = i; centres = [{ x: 2 * i }]";
  const workflow = counting(5, update);
  Object.assign(workflow.operators.start, { initialization });
  const { page } = await inspected(workflow, { paused: false });
  await shows(texts(page, '[aria-label="Plot of loss"] .broken'), ["0.25 to 0.5; NaN after iteration 2"]);
  await shows(() => page.locator('[aria-label="Plot of loss"] .break').count(), 3);
  await shows(texts(page, ".variables tr:has(.changed) th"), ["i", "far", "centres"]);
  await shows(texts(page, ".variables tr:has(.quiet) th"), ["loss", "same"]);
  await shows(texts(page, ".contents td"), ["10"]);
  await shows(texts(page, ".plot figcaption code"), ["i", "loss", "centres[0].x"]);
});

test("an operator without rows says why", async () => {
  const workflow = counting(4);
  workflow.operators.none = { type: "filter", input: "end", where: "false" };
  const { page } = await inspected(workflow, { paused: false });
  await shows(headline(page, "start"), ["4 done"]);
  await askFor(page, "start", 1);
  await button(page, "port none").click();
  await shows(texts(page, '[aria-label="Output"] p'), ["It has not run yet."]);
  await button(page, "Back to the latest").click();
  await shows(
    async () => /gave no rows|^0 rows/.test((await texts(page, '[aria-label="Output"] p')())[0]),
    true,
  );
});

test("nothing of a paused concurrent loop says that it runs", async () => {
  const { page, execution } = await inspected(
    around({ each: { rows: 1 }, concurrency: 2 }, { columns: { v: "1" } }),
  );
  await execution.step();
  await shows(texts(page, ".loop .state"), ["iteration 0"]);
  await shows(status(page), ["paused"]);
  await shows(() => page.locator(".tone-running:is(.shape, .label, .dot)").count(), 0);
});

test("after a resume, rows from before it are owned up to, and a loop that is behind cannot be stepped", async () => {
  let fails = true;
  const workflow = twoLoops(({ i }) => (fails && i === 4 ? assert.unreachable("once") : 0));
  const folder = temporaryFolder();
  const options = () => ({ store: icebergStore(folder, { commitEvery: 0 }) });
  await startTraced(workflow, { ...options(), trace: join(temporaryFolder(), "first.trace") }).result.catch(
    () => {},
  );
  fails = false;
  const { page, execution } = await inspected(workflow, options());
  await page.getByRole("button", { name: "first", exact: true }).click();
  await shows(() => button(page, "Step first").isDisabled(), true);
  execution.resume();
  await button(page, "port secondEnd").click();
  await shows(texts(page, '[aria-label="Output"] .caption'), [
    "4 rows since the resume. Those from before it are not shown",
  ]);
});

test("a run that waits after a resume shows the iteration to come, and its variables can be edited", async () => {
  const workflow = around(
    { each: { times: 4 }, initialization: `by = { factor: 1, note: "a, b: c" }` },
    { columns: { v: "i * by.factor" } },
    { collect: "last" },
  );
  const folder = temporaryFolder();
  const first = await inspected(workflow, { store: icebergStore(folder, { commitEvery: 0 }) });
  await first.execution.step();
  await first.execution.step();
  await first.close();

  const { page, execution } = await inspected(workflow, { store: icebergStore(folder) });
  const showing = (factor: number) =>
    shows(
      async () => (await loop(page, "start")()).filter(Boolean).toSorted(),
      ["2", "by", "i", "iteration 2", `{factor: ${factor}, note: "a, b: c"}`],
    );
  await showing(1);
  await button(page, "Edit by").click();
  const field = page.getByLabel("by =");
  await field.fill((await field.inputValue()).replace("1", "5"));
  await button(page, "Set").click();
  await showing(5);
  await button(page, "Resume").click();
  assert.is((await execution.result).outputs.end.get(0).v, 15);
});

for (const version of [1, 2]) {
  test(`a trace of version ${version} opens whole`, async () => {
    const { page, truncated } = await replayed(
      join(import.meta.dirname, `../fixtures/version-${version}.trace.gz`),
    );
    assert.is(truncated, false);
    await shows(texts(page, "[role=alert] b"), ["halved", "condition", "1", "2"]);
    await shows(loop(page, "halve"), ["iteration 2", "loss", "0.25", "0.125"]);
    await askFor(page, "start", 1);
    await button(page, "port twice").click();
    await shows(rows(page, "Output"), ["2", "4", "3", "6"]);
    assert.is(await page.locator(".underway").count(), 0);
  });
}
