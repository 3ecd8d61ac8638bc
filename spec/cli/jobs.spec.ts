// A job from the command line: run, listed, answered, forked and forgotten.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { dalsegno } from "../support/dalsegno.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const library = JSON.stringify(new URL("../../dist/lib/index.js", import.meta.url).href);
const cwd = temporaryFolder({
  "refunds.mjs": `import { range, step } from ${library};
    const price = step("price", (n) => 10 * n, { cost: () => 0.5 });
    export default range(3).each(async ({ n }, { call, ask }) => {
      const refund = await call(price, n);
      return n === 2 ? ask({ ok: "boolean" }, { about: { refund } }) : { ok: true };
    });`,
});

async function prints(status, words, text) {
  const ran = await dalsegno(words, { cwd });
  assert.is(ran.status, status, ran.stderr);
  assert.match(ran.stdout + ran.stderr, text);
  return ran.stdout;
}

test("a job stops at its budget, waits for an answer, and is finished without paying twice", async () => {
  const run = ["run", "refunds.mjs", "--journal", "jobs.db"];
  const stopped = await prints(
    3,
    [...run, "--budget", "1", "--json"],
    "step price: 2 made, 0 reused, 0 failed, cost 1\n",
  );
  assert.equal(JSON.parse(stopped), { reason: "budget", questions: [] });
  await prints(3, run, "step price: 1 made, 2 reused, 0 failed, cost 0.5\n");
  await prints(0, ["jobs", "jobs.db"], /refunds\.mjs +waiting for answers +2 of 3 +1 +1\.5 /);
  const listed = await prints(0, ["questions", "jobs.db"], '  {"refund":20}\n');
  const [, token] = /dalsegno answer 'jobs.db' (\w+) '\{"ok": BOOLEAN\}'/.exec(listed);
  await prints(2, ["answer", "jobs.db", token, '{"ok":1}'], "true or false");
  await prints(0, ["answer", "jobs.db", token, '{"ok":false}'], "answered");
  await prints(0, run, /2 +false\n.*step price: 0 made, 3 reused, 0 failed\n$/s);
});

test("a fork's name is shown, not obeyed", async () => {
  const name = "\u001b[2J";
  await prints(0, ["fork", "jobs.db", "refunds.mjs", name], 'as "\\u001b[2J"');
  await prints(0, ["forget", "jobs.db", name, "--from", "1"], "forgot 2 calls and 1 question");
  await prints(0, ["cancel", "jobs.db", name, "--json"], JSON.stringify({ job: name }));
  await prints(0, ["jobs", "jobs.db", "--status", "cancelled"], /^1 job\n.*\n {2}\\u001b\[2J +cancelled/s);
  await prints(0, ["remove", "jobs.db", name], "removed");
  await prints(2, ["cancel", "jobs.db", name], "has no job");
});

test("a misspelt journal is not made, and a misplaced URL's password is not shown", async () => {
  await prints(2, ["jobs", "job.db"], 'There is no journal "job.db"');
  assert.not.ok(existsSync(join(cwd, "job.db")));
  await prints(2, ["jobs", "jobs.db", "postgres://me:secret@localhost/db"], "me:***@");
  await prints(2, ["fork", "jobs.db", "a"], "NEW-JOB is missing");
});

test.run();
