// Processes that are killed, frozen or busy, or whose disk is full.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import Sqlite from "libsql";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { openJournal } from "../../lib/journal/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { agents } from "./agents.ts";
import { begin, refused, until } from "./by-hand.ts";
import { programOf, startProgram } from "./program.ts";

const newPath = () => join(temporaryFolder(), "jobs.db");
const statusOf = async (journal) => (await journal.jobs())[0].status;

test("agent loops are answered from here while their server is killed at random", async () => {
  assert.is((await agents(90, 3)).approvals, 30);
});

test("a busy process keeps its job; a frozen one loses it, and can add nothing afterwards", async () => {
  const path = newPath();
  const { child, ended } = await startProgram(
    `const { readSync, writeSync } = await import("node:fs");
     const fit = step("fit", () => (writeSync(1, "busy\\n"), readSync(0, Buffer.alloc(1)), "late"));
     const flow = range(1).each(async (_, { call }) => ({ fit: await call(fit, 1) }));
     await flow.run({ journal, job: "job" }).catch((error) => console.log(error.message));`,
    path,
  );
  const database = new Sqlite(path);
  database.exec("update jobs set beat = beat - 9000");
  const journal = openJournal(path);
  await refused(begin(journal), `is running, in process ${child.pid}`);
  child.kill("SIGSTOP");
  // Only Linux shows that a process is stopped. Elsewhere it has the busy one's hour.
  if (process.platform !== "linux") database.exec("update jobs set beat = 0");
  await until(async () => (await statusOf(journal)) === "interrupted");
  await begin(journal);
  child.kill("SIGCONT");
  child.stdin.end("x");
  assert.match(await ended, "taken from this run");
  assert.equal(
    [database.prepare("select kept from entries").all(), await statusOf(journal)],
    [[{ kept: 0 }], "running"],
  );
});

test("a served flow runs on threads", async () => {
  const built = new URL("../../dist/lib/index.js", import.meta.url);
  const folder = temporaryFolder({
    "flow.mjs": `import { isMainThread } from "node:worker_threads";
      import { range } from "${built.href}";
      export default range(1).each(() => ({ isMainThread }), { concurrency: 2 });`,
  });
  const { ended } = await startProgram(
    `const module = ${JSON.stringify(pathToFileURL(join(folder, "flow.mjs")))};
     const { default: flow } = await import(module);
     const server = await journal.serve({ flows: { fit: { flow, module, threads: 2 } } });
     await server.start("fit", { job: "job" });
     while (!(await journal.jobs())[0].endedAt) await sleep(10);
     console.log(JSON.stringify(await journal.result("job").finally(() => journal.close())));`,
    newPath(),
  );
  assert.equal(JSON.parse(await ended).rows, [{ n: 0, isMainThread: false }]);
});

test("a job that kills its process each time is given up, and the one beside it is not", async () => {
  const path = newPath();
  const serving = `
    const flows = {
      fatal: range(1).each(async () => {
        while (!(await journal.jobs({ job: "slow" }))[0]?.startedAt) await sleep(10);
        process.kill(process.pid, "SIGKILL");
      }),
      slow: range(1).each(async () => {
        while ((await journal.jobs({ job: "fatal" }))[0]?.status === "running") await sleep(10);
        return { ok: true };
      }),
    };
    const server = await journal.serve({ flows });
    if ((await journal.jobs()).length === 0) for (const job of ["fatal", "slow"]) await server.start(job, { job });
    while ((await journal.jobs()).some(({ endedAt }) => !endedAt)) await sleep(10);
    await journal.close();
    console.log("done");`;
  let lives = 1;
  while (lives < 9 && (await (await startProgram(serving, path)).ended) === "") lives++;
  const jobs = await openJournal(path).jobs();
  const { fatal, slow } = Object.fromEntries(jobs.map((each) => [each.job, each]));
  assert.equal([lives, fatal.status, slow.status], [6, "failed", "completed"]);
  assert.match(fatal.error, "died 5 times in a row");
});

test("a full disk fails the run in spite of skip, and what was kept stays", () => {
  const program = programOf(
    `process.on("SIGXFSZ", () => {});
     const big = step("big", (n) => String(n).repeat(100_000));
     const flow = range(30).each(async ({ n }, { call }) => ({ size: (await call(big, n)).length }), { onError: "skip" });
     console.log(await flow.run({ journal, job: "job" }).then(({ steps }) => JSON.stringify(steps.big), (error) => error.message));`,
    newPath(),
  );
  const run = (limit) =>
    spawnSync("sh", ["-c", `ulimit -f ${limit}; exec "$0" --input-type=module`, process.execPath], {
      input: program,
      encoding: "utf8",
    });
  const full = run(2000);
  assert.match(full.stdout, /cannot use the journal ".*jobs.db"/, full.stderr);
  const { made, reused } = JSON.parse(run("unlimited").stdout);
  assert.equal([made + reused, reused > 0], [30, true]);
});

test.run();
