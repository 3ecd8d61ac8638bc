// A run stays in the AsyncLocalStorage context of whoever started it.
import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate as turn } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { range, run } from "../../lib/index.ts";
import { js, rejection } from "../support/report.ts";

const tenant = new AsyncLocalStorage();

for (const concurrency of [undefined, 3]) {
  test(`a step, a resume, an answer and a cancel by another leave it there, in ${concurrency ?? "no"} lanes`, async () => {
    const seen = new Set();
    const note = () => void seen.add(tenant.getStore());
    let arrive;
    const atLast = new Promise((resolve) => (arrive = resolve));
    const flow = range(40).each(
      async ({ n }, { ask, signal }) => {
        await turn();
        note();
        if (n === 20) await ask({ ok: "boolean" });
        note();
        if (n < 39) return;
        signal.addEventListener("abort", note);
        await new Promise(() => arrive());
      },
      { concurrency },
    );
    let hear;
    const asked = new Promise((resolve) => (hear = resolve));
    const onAsk = (question) => new Promise(() => hear(question));
    const execution = tenant.run("owner", () => flow.start({ paused: true, onAsk }));
    execution.events$.subscribe(note);
    await tenant.run("admin", async () => {
      await execution.step();
      await execution.step();
      execution.resume();
      execution.answer((await asked).token, { ok: true });
      await atLast;
      execution.cancel();
    });
    await rejection(execution.result, "AbortError");
    assert.equal([...seen], ["owner"]);
  });
}

test("a thread that another run has warmed asks in this run's context", async () => {
  const workflow = js({
    numbers: { type: "range", count: 2 },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 2 },
    review: { type: "ask", input: "start", columns: { by: "text" } },
    end: { type: "loopEnd", input: "review" },
  });
  const onAsk = () => ({ by: tenant.getStore() });
  for (const name of ["first", "second"]) {
    const { outputs } = await tenant.run(name, () => run(workflow, { threads: 2, onAsk }));
    assert.equal([...outputs.end.getChild("by")], [name, name]);
  }
});

test.run();
