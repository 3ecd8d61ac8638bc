// The rules for answers are the same whatever keeps them.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run, start } from "../../../lib/index.ts";
import { memoryFiles, storeOn } from "../../iceberg/memory-files.ts";
import { js, rejection } from "../../support/report.ts";
import { columns, idsOf, keepers, later, no, outputsOf, waitingFor, yes } from "./keepers.ts";

const HOUR = 3_600_000;

const refunds = (amount, keys = {}, concurrency = 1) =>
  js({
    n: { type: "range", count: 2 },
    s: { type: "loopStart", input: "n", each: { rows: 1 }, concurrency },
    draft: { type: "map", input: "s", columns: { amount } },
    review: { type: "ask", input: "draft", columns, ...keys },
    e: { type: "loopEnd", input: "review" },
  });

/** Stops the run while its first question is with `onAsk`, and gives that question. */
async function shownThenStopped(workflow, options) {
  let shown;
  const execution = start(workflow, {
    ...options,
    onAsk: (question) => ((shown = question), void execution.stop(), new Promise(() => {})),
  });
  await rejection(execution.result, "AbortError");
  return shown;
}

for (const [name, keeper] of Object.entries(keepers)) {
  const twoRefunds = (keys?) => {
    const options = keeper();
    return (answers?) => run(refunds("5", keys), { ...options(), answers });
  };

  test(`a question keeps its token and its time from run to run, with ${name}`, async () => {
    const again = twoRefunds({ timeout: "2h" });
    const [first] = await waitingFor(again());
    const [second] = await later(HOUR, () => waitingFor(again()));
    assert.equal(
      [second.token, second.askedAt, second.expiresAt],
      [first.token, first.askedAt, first.expiresAt],
    );
    assert.is(first.expiresAt - first.askedAt, 2 * HOUR);
    assert.is(first.job, name.includes("journal") ? "work" : undefined);
  });

  test(`an answer counts only for an open question, and a refused run keeps none, with ${name}`, async () => {
    const again = twoRefunds();
    await rejection(again({ "review@0": yes }), "WorkflowError", '"review@0": no question has been asked');
    const [{ token }] = await waitingFor(again());
    await rejection(again({ [token]: no, "review@1": yes }), "WorkflowError", '"review@1": no question');
    await rejection(again({ [token]: no, "review@0": yes }), "WorkflowError", "another answer");
    await rejection(again({ [token]: { ok: 1 } }), "WorkflowError", token, "true or false");
    assert.equal(idsOf(await waitingFor(again({ [token]: yes }))), ["review@1"]);
    await rejection(again({ [token]: no }), "WorkflowError", "another answer");
    const { e } = outputsOf(await again({ [token]: yes, "review@1": no }));
    assert.equal([e[0].ok, e[1].ok], [true, false]);
  });

  test(`an approval never goes to other rows than were shown, with ${name}`, async () => {
    let amount = 5;
    const [workflow, options] = [refunds(() => amount), keeper()];
    const again = (answers?) => run(workflow, { ...options(), answers });
    const shown = await shownThenStopped(workflow, options());
    amount = 9000;
    const [other] = await waitingFor(again({ [shown.id]: yes }));
    assert.equal([other.id, other.rows[0].amount], [shown.id, 9000]);
    assert.is.not(other.token, shown.token);
    await rejection(again({ [shown.id]: yes }), "WorkflowError", "needs its question's token");
    assert.equal(idsOf(await waitingFor(again({ [other.token]: no }))), ["review@1"]);
  });

  test(`a question that another has replaced takes no answer, with ${name}`, async () => {
    let amount = 5;
    const [workflow, options] = [refunds(() => amount), keeper()];
    const shown = await shownThenStopped(workflow, options());
    amount = 6;
    await waitingFor(run(workflow, options()));
    await rejection(
      run(workflow, { ...options(), answers: { [shown.token]: yes } }),
      "WorkflowError",
      "no longer open",
    );
  });

  test(`an answer through onAsk is kept, with ${name}`, async () => {
    let isDown = true;
    const [workflow, options, asked] = [refunds("5"), keeper(), []];
    workflow.operators.pay = {
      type: "filter",
      input: "review",
      where: () => !isDown || Promise.reject(new Error("down")),
    };
    workflow.operators.e.input = "pay";
    const again = () => run(workflow, { ...options(), onAsk: ({ id }) => ({ ok: asked.push(id) === 1 }) });
    await rejection(again(), "RunError", "down");
    isDown = false;
    const { e } = outputsOf(await again());
    assert.equal([asked, e[0].ok], [["review@0", "review@1"], true]);
  });

  test(`a late answer is refused, and the ask then fails or gives what it has otherwise, with ${name}`, async () => {
    const [failing, lenient] = [twoRefunds({ timeout: "1h" }), twoRefunds({ timeout: "1h", otherwise: no })];
    const [{ token }] = await waitingFor(failing());
    await waitingFor(lenient());
    await later(2 * HOUR, async () => {
      await rejection(failing({ [token]: yes }), "WorkflowError", "expired at");
      assert.is((await rejection(failing(), "RunError", "review@0")).cause.name, "TimeoutError");
      assert.equal(idsOf(await waitingFor(lenient())), ["review@1"]);
      const { e } = outputsOf(await lenient({ "review@1": yes }));
      assert.equal([e[0].ok, e[1].ok], [false, true]);
    });
  });

  test(`a retry puts an expired question anew, with ${name}`, async () => {
    const again = twoRefunds({ timeout: "1h", retry: { attempts: 2, delay: 0 } });
    const [first] = await waitingFor(again());
    await later(2 * HOUR, async () => {
      const [second] = await waitingFor(again());
      assert.equal([second.id, second.token === first.token], ["review@0", false]);
      await waitingFor(again({ "review@0": yes }));
      assert.is((await again({ "review@1": yes })).operators.review.runs, 2);
    });
  });
}

for (const way of ["onAsk", "the event"]) {
  test(`a store has a question by the time that ${way} shows it`, async () => {
    const disk = new Map();
    let [shown, killed] = [];
    const see = (question) => {
      if (!shown)
        [shown, killed] = [question, new Map([...disk].filter(([path]) => !path.startsWith("owners/")))];
      return yes;
    };
    const workflow = refunds("5", {}, 2);
    const store = storeOn(memoryFiles(disk), { commitEvery: HOUR });
    const execution = start(workflow, { store, ...(way === "onAsk" && { onAsk: see }) });
    execution.events$.subscribe(({ type, question }) => way !== "onAsk" && type === "asked" && see(question));
    await execution.result.catch(() => {});
    const left = await waitingFor(
      run(workflow, { store: storeOn(memoryFiles(killed)), answers: { [shown.token]: yes } }),
    );
    assert.equal([left.length, left[0].id === shown.id], [1, false]);
  });
}

test("an answer that stands in for a late one is checked before the run", async () => {
  const workflow = refunds("5", { timeout: "1h", otherwise: { ok: "no" } });
  await rejection(run(workflow, { onAsk: () => yes }), "WorkflowError", '"otherwise"', "true or false");
});

test.run();
