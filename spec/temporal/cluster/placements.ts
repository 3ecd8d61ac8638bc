// One module, unchanged, in one thread, on threads and on Temporal.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { icebergStore } from "../../../lib/iceberg/index.ts";
import { run as runLocally } from "../../../lib/index.ts";
import { run } from "../../../lib/temporal/index.ts";
import { rejection } from "../../support/report.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { historiesOf, journal, load, on, postgres, SECRET, test } from "./cluster.ts";

const key = SECRET.DALSEGNO_TEST_KEY;
const here = (workflow, { store, ...options }) =>
  runLocally(workflow, {
    ...options,
    store: icebergStore(store),
    parameters: workflow.parameters && { key },
  });
const placements = {
  "one thread": here,
  threads: (workflow, options) => here(workflow, { ...options, threads: 2 }),
  Temporal: (workflow, options) => run(workflow, on(options)),
};
const expected = [0, 2, 4, 6, 10].map((n) => ({
  n,
  offset: key.length,
  twice: 2 * n,
  attempts: n === 2 ? 2 : 1,
  ok: true,
  json: n < 6 ? { n } : { list: [n, "text"] },
  note: "fine",
}));

for (const [job, runThere] of Object.entries(placements)) {
  test(`code, setup, steps, a quota, a rate, the budget, questions, json and appending work on ${job}`, async () => {
    const { workflow, module } = await load("features");
    const { operators } = await import(module.href);
    const [store, directory] = [temporaryFolder(), temporaryFolder()];
    const go = (more = {}) =>
      runThere(workflow, { module, operators, store, directory, journal, job, ...more });
    const state = async () => (await journal.jobs({ job }))[0];

    const { reason, steps } = await rejection(go({ budget: 2 }), "WaitingError");
    assert.equal([reason, steps.twice], ["budget", { made: 2, reused: 0, failed: 0, cost: 2 }]);
    assert.equal([(await state()).status, (await state()).cost], ["waiting", 2]);

    const { questions, partial } = await rejection(go(), "WaitingError");
    assert.equal([questions.map(({ rows }) => rows[0].n), partial.end.numRows], [[2, 8], 4]);
    const { questions: open, done, total } = await state();
    assert.equal([open, done, total], [2, 4, 6]);
    await journal.answer(questions[1].token, { ok: false });
    const last = await rejection(go({ answers: { [questions[0].token]: { ok: true } } }), "WaitingError");
    await journal.answer(last.questions[0].token, { note: "fine" });
    assert.equal((await go()).toJSON().outputs.reviewed, expected);
    assert.is(readFileSync(join(directory, "all.csv"), "utf8"), "n\n0\n2\n4\n6\n8\n10\n");

    const reused = { made: 0, reused: 6, failed: 0, cost: 0 };
    const again = (await go()).toJSON();
    assert.equal([again.outputs.reviewed, again.steps], [expected, { flaky: reused, twice: reused }]);
    assert.equal([(await state()).status, (await state()).cost], ["completed", 6]);
    assert.is((await journal.result(job)).rows.length, 5);

    const files = readdirSync(store, { recursive: true }).map((path) => join(store, path));
    const history = await historiesOf(store);
    assert.is(history.includes(store), job === "Temporal");
    const kept = history + files.map((path) => (statSync(path).isFile() ? readFileSync(path, "latin1") : ""));
    for (const secret of [key, postgres.password, `127.0.0.1:${postgres.port}`])
      assert.not.ok(kept.includes(secret));
  });

  test(`Python's steps beside a function are counted, stopped by the budget and reused on ${job}`, async () => {
    const { workflow, module } = await load("mixed");
    const options = { module, store: temporaryFolder(), journal, job: `Python on ${job}` };
    const { reason, steps } = await rejection(runThere(workflow, { ...options, budget: 1 }), "WaitingError");
    const rest = await runThere(workflow, options);
    assert.equal([reason, steps.square.made + rest.steps.square.made], ["budget", 4]);
    const again = (await runThere(workflow, options)).toJSON();
    assert.equal(again.steps, { square: { made: 0, reused: 4, failed: 0, cost: 0 } });
    for (const { outputs } of [rest.toJSON(), again])
      assert.equal(
        outputs.end.map(({ less }) => less),
        [48, 63, 80, 99],
      );
  });
}
