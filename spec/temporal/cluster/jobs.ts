// Jobs whose calls all workers share, and workers that cannot serve a run.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as assert from "uvu/assert";
import { openJournal } from "../../../lib/journal/index.ts";
import { run, startWorker } from "../../../lib/temporal/index.ts";
import { startDalsegno } from "../../support/dalsegno.ts";
import { rejection } from "../../support/report.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { meeting, rowLoop, until, waitFor } from "../probe.ts";
import {
  begin,
  journal,
  journalUrl,
  load,
  on,
  pathOf,
  postgres,
  replaceLostWorkers,
  temporal,
  test,
  workerOf,
} from "./cluster.ts";

const dalsegno = (words: string[]) => startDalsegno(words).finished;

function callLog(...held: number[]) {
  const folder = temporaryFolder(Object.fromEntries(held.map((n) => [`hold-${n}`, ""])));
  const starts = () =>
    (existsSync(join(folder, "log"))
      ? readFileSync(join(folder, "log"), "utf8").split("\n").slice(0, -1)
      : []
    )
      .map((line) => line.split(" ").map(Number))
      .map(([n, at, pid]) => ({ n, at, pid }));
  /** Waits until that call is held, or has begun again, and gives its process. */
  const maker = (n: number, nth = 1) =>
    until(
      () => existsSync(join(folder, `held-${n}`)) && starts().filter((each) => each.n === n)[nth - 1]?.pid,
    );
  return { folder, starts, maker, letGo: () => writeFileSync(join(folder, "go"), "") };
}

/** The most weight that started in any window. Both clocks are read in whole milliseconds. */
function mostWithin({ per, weigh }, starts: { at: number }[]): number {
  const from = (first: number) => starts.filter(({ at }) => at >= first && at < first + per - 1);
  return Math.max(...starts.map(({ at }) => from(at).reduce((sum, start) => sum + weigh(start), 0)));
}

test("2,000 calls outlive a killed worker, a frozen one and a restart of Postgres, and none is paid twice", async () => {
  const { workflow, module } = await load("counted");
  const { LIMIT } = await import(module.href);
  const { folder, starts, maker, letGo } = callLog(309, 909);
  const options = { ...on(), module, journal, job: "counted", parameters: { folder, rows: 200 } };
  const running = run(workflow, options);
  const unlessOver = (waiting) => Promise.race([waiting, running]);

  const killed = workerOf(await unlessOver(maker(309)));
  killed.child.kill("SIGKILL");
  await killed.finished;
  await replaceLostWorkers();
  const frozen = workerOf(await unlessOver(maker(909)));
  frozen.child.kill("SIGSTOP");
  const heir = await unlessOver(maker(909, 2)).finally(() => (letGo(), frozen.child.kill("SIGCONT")));
  await postgres.restart();

  const { outputs, steps } = (await running).toJSON();
  const numbers = Array.from({ length: 2000 }, (_, n) => n);
  assert.equal(
    outputs.end.map(({ n }) => n),
    numbers,
  );
  assert.equal([outputs.end[909].pid, steps.counted.made, steps.counted.cost], [heir, 2000, 1000]);
  const made = starts();
  const repeated = made.filter(({ n }, at) => made.findIndex((first) => first.n === n) < at);
  assert.equal(new Set(repeated.map(({ n }) => Math.floor(n / 10))), new Set([30, 90]));
  assert.ok(mostWithin(LIMIT, made) <= LIMIT.count);

  const again = (await run(workflow, options)).toJSON();
  assert.equal([again.outputs, again.steps.counted.reused, starts().length], [outputs, 2000, made.length]);
  const [{ status, done, total, cost }] = await journal.jobs({ job: "counted" });
  assert.equal([status, done, total, cost], ["completed", 200, 200, 1000]);
});

test("a rate holds over both workers", async () => {
  const workflow = rowLoop(6, "output = { before: table.get(0).before, at: Date.now() }");
  Object.assign(workflow.operators, {
    met: { type: "script", input: "start", code: `${meeting()} output = { before: Date.now() }` },
    body: { ...workflow.operators.body, input: "met", rate: { count: 1, per: 400 } },
  });
  const { end } = (await run(workflow, on({ journal, job: "rate" }))).toJSON().outputs;
  const took = Math.max(...end.map(({ at }) => at)) - Math.min(...end.map(({ before }) => before));
  assert.ok(took >= 5 * 400, `${took} ms`);
});

test("turns are granted by weight, concurrency and hold-back over all jobs, and an earlier attempt is fenced", async () => {
  const [one, other] = await Promise.all(["one", "other"].map((name) => journal.shared.claim(name, 1)));
  const counted = { quota: "counted", weight: 2, count: 3, per: 3_600_000 };
  const narrow = { quota: "narrow", weight: 1, concurrency: 1 };
  assert.is(await one.takeTurn(1, [counted, narrow], true), 0);
  assert.ok((await other.takeTurn(1, [narrow], true)) > 0);
  await one.endTurn(1, {});
  assert.ok((await other.takeTurn(1, [narrow, counted], true)) > 3_000_000);
  assert.is(await other.takeTurn(1, [narrow, { ...counted, weight: 1 }], true), 0);
  await other.endTurn(1, { unused: true });
  assert.is(await other.takeTurn(2, [narrow, { ...counted, weight: 1 }], true), 0);
  await other.endTurn(2, { holdBack: 600_000 });
  assert.ok((await one.takeTurn(2, [narrow], true)) > 500_000);

  const late = await journal.shared.join(one.ticket, undefined, { name: "part", attempt: 1 });
  const heir = await journal.shared.join(one.ticket, undefined, { name: "part", attempt: 2 });
  await rejection(late.spend(1), "Error", "given to another worker");
  assert.is(await heir.takeTurn(1, [], true), 0);
  await heir.spend(1);
  assert.equal([await heir.takeTurn(2, [], true), await heir.takeTurn(2, [], false)], ["spent", 0]);
  await Promise.all([late.leave(), heir.leave(), other.leave(), one.end({ status: "cancelled" })]);
  assert.is(await journal.shared.join(one.ticket), undefined);
});

test("the command runs a module as a job, which is listed while its client is gone, and can be cancelled", async () => {
  const { folder, maker } = callLog(15);
  const flags = ["--store", temporaryFolder(), "--journal", journalUrl, "--job", "held"];
  const words = ["run", pathOf("counted"), ...flags, "--param", `folder=${folder}`, "--param", "rows=2"];
  const first = temporal.command(words);
  await Promise.race([maker(15), first.printed("never")]);
  first.child.kill("SIGKILL");
  await first.finished;
  assert.match((await dalsegno(["jobs", journalUrl])).stdout, /held +running/);
  const second = temporal.command(words);
  await second.printed("attached");
  assert.is((await dalsegno(["cancel", journalUrl, "held"])).status, 0);
  assert.match((await second.finished).stderr, "cancelled");
  assert.is((await journal.jobs({ job: "held" }))[0].status, "cancelled");
});

test("a failure ends the job, and a question's event reaches the client", async () => {
  const told = join(temporaryFolder(), "told");
  const code = `if (i === 0) await dalsegno.ask({ ok: "boolean" }, { about: { i } });
    ${waitFor(`fs.existsSync(${JSON.stringify(told)})`)} missing()`;
  const loop = { workflow: rowLoop(2, code), store: temporaryFolder() };
  const { result, events } = begin(loop, { journal, job: "failing" });
  const { question } = await until(() => events.find(({ type }) => type === "asked"));
  writeFileSync(told, "");
  const { message } = await rejection(result, "RunError", "iteration 1", "missing");
  const [{ status, error }] = await journal.jobs({ job: "failing" });
  assert.equal([status, error], ["failed", message]);
  const [{ token }] = await journal.questions("failing");
  assert.is(question.token, token);
});

test("an answered iteration goes on while another is under way, also with a question of an earlier run", async () => {
  const folder = temporaryFolder();
  const [fail, answered] = ["fail", "answered"].map((name) => JSON.stringify(join(folder, name)));
  const code = `const { existsSync, writeFileSync } = process.getBuiltinModule("fs");
    if (i === 0) {
      for (const turn of [0, 1]) await dalsegno.ask({ ok: "boolean" }, { about: { turn } });
      writeFileSync(${answered}, "");
    }
    ${waitFor(`existsSync(${answered}) || existsSync(${fail})`)}
    output = existsSync(${answered}) ? { i } : missing()`;
  const [workflow, options] = [rowLoop(2, code), on({ journal, job: "answered" })];
  const question = (turn: number) =>
    until(async () => (await journal.questions("answered")).find(({ rows }) => rows[0].turn === turn));
  const first = begin({ workflow, store: options.store }, options);
  await until(() => first.events.some(({ type }) => type === "asked"));
  writeFileSync(join(folder, "fail"), "");
  await rejection(first.result, "RunError", "missing");
  rmSync(join(folder, "fail"));

  const { result, events, notices } = begin({ workflow, store: options.store }, options);
  await until(() => events.some(({ iterations }) => iterations?.[0]?.iteration === 1));
  for (const turn of [0, 1]) await journal.answer((await question(turn)).token, { ok: true });
  assert.equal((await result).toJSON().outputs.end, [{ i: 0 }, { i: 1 }]);
  assert.not.ok(notices().includes("retry"));
});

test("a secret is blanked in an error, and stays out of a range's variables", async () => {
  const parameters = { key: { type: "text", secret: true, env: "DALSEGNO_TEST_KEY" } };
  const workflow = { ...rowLoop(2, "throw new Error('with ' + key)"), parameters };
  await rejection(run(workflow, on({ fresh: true })), "RunError", "with ***");
  Object.assign(workflow.operators, {
    inner: { type: "loopStart", input: "start", initialization: "i = 0; copy = key" },
    body: { type: "loopEnd", input: "inner" },
  });
  assert.is((await run(workflow, on())).loops.inner.variables.copy, "***");
});

test("without a journal, the calls of ranges and of the rest add up", async () => {
  const python = "from dalsegno import step\n@step(cost=lambda n: 2)\ndef same(n):\n    return n";
  const loop = { ...rowLoop(3, "output = {'n': same(i)}"), language: "python", setup: python };
  loop.operators.after = { type: "map", input: "end", columns: { m: "same(1)" } };
  assert.equal((await run(loop, on())).steps, { same: { made: 6, reused: 0, failed: 0, cost: 12 } });
});

test("a worker says which module, version or journal it lacks", async () => {
  const { workflow, module } = await load("counted");
  const copies = temporaryFolder({ "other.mjs": "throw new Error('imported')" });
  cpSync(pathOf("counted"), join(copies, "counted.mjs"));
  writeFileSync(join(copies, "counted.mjs"), "// edited", { flag: "a" });
  const parameters = { folder: temporaryFolder(), rows: 2 };
  const go = (options) => run(workflow, on({ module, parameters, ...options }));
  const copy = (name: string) => pathToFileURL(join(copies, name));
  await rejection(go({ module: copy("other.mjs") }), "WorkflowError", 'does not serve "other.mjs"');
  await rejection(go({ module: copy("counted.mjs") }), "WorkflowError", 'another version of "counted.mjs"');
  await rejection(go({}), "RunError", '"quota" needs a Postgres journal');
  const elsewhere = openJournal(await postgres.newDatabase());
  await rejection(go({ journal: elsewhere, job: "counted" }), "WorkflowError", "in another journal");
  assert.is((await elsewhere.jobs())[0].status, "failed");
  await elsewhere.close();

  const taskQueue = "without-journal";
  const own = { address: temporal.address, taskQueue, modules: [module], version: "1" };
  const worker = await startWorker({ ...own, slots: 1 });
  try {
    await rejection(go({ taskQueue, journal, job: "lacking" }), "WorkflowError", "a worker has no journal");
    await rejection(go({ taskQueue, version: "2" }), "WorkflowError", 'version "1"', 'version "2"');
  } finally {
    await worker.stop();
  }
});
