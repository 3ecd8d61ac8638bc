import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { dalsegno, startDalsegno } from "../support/dalsegno.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const test = suite("the store on the command line");

const workflow = (code: string) =>
  JSON.stringify({
    language: "javascript",
    operators: {
      numbers: { type: "range", count: 4 },
      start: { type: "loopStart", input: "numbers" },
      body: { type: "script", input: "start", code: `console.log("visit", i); ${code}; output = table` },
      end: { type: "loopEnd", input: "body" },
    },
  });
const command = ["run", "w.json", "--store", "store", "--commit-every", "0"];

test("a bug is fixed and resumed, the finished store says so, and --fresh starts over", async () => {
  const cwd = temporaryFolder({ "w.json": workflow("if (i === 2) bug()") });
  assert.is((await dalsegno(command, { cwd })).status, 1);
  writeFileSync(join(cwd, "w.json"), workflow(""));
  assert.is((await dalsegno(command, { cwd })).status, 2);

  const resumed = await dalsegno([...command, "--resume"], { cwd });
  assert.is(resumed.stderr, 'dalsegno: resuming at iteration 2 of "start"\nvisit 2\nvisit 3\n');
  assert.match(resumed.stdout, "end: 4 rows");
  const again = await dalsegno(command, { cwd });
  assert.equal([again.status, again.stdout], [0, resumed.stdout]);
  assert.match(again.stderr, /^dalsegno: warning: the store "[^"]+": it has finished already[^\n]*\n$/);
  assert.match((await dalsegno([...command, "--fresh"], { cwd })).stderr, /^visit 0/);

  const { finished, tables } = JSON.parse((await dalsegno(["tables", "store", "--json"], { cwd })).stdout);
  const { rows, metadata } = tables.find(({ name }) => name === "result:end");
  assert.equal([finished, rows, existsSync(metadata)], [true, 4, true]);
  assert.match((await dalsegno(["tables", "store"], { cwd })).stdout, metadata);
});

test("a second process is refused while the first lives, and goes on once it is dead", async () => {
  const cwd = temporaryFolder({
    "w.json": workflow(
      "while (i === 2 && process.env.HANG) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
    ),
  });
  const first = startDalsegno(command, { cwd, env: { ...process.env, HANG: "1" } });
  try {
    await first.printed("visit 2");
    for (const more of [[], ["--fresh"]]) {
      const { status, stderr } = await dalsegno([...command, ...more], { cwd });
      assert.is(status, 2);
      assert.match(stderr, `is in use by process ${first.child.pid}`);
    }
  } finally {
    first.child.kill("SIGKILL");
  }
  await first.finished;
  assert.match((await dalsegno(command, { cwd })).stdout, "end: 4 rows");
});

test("flags that make no sense are refused", async () => {
  const refusals = {
    "--fresh needs --store": ["run", "w.json", "--fresh"],
    "a time such as 250ms": ["run", "w.json", "--store", "s", "--commit-every", "5"],
    "give one of them": [...command, "--fresh", "--resume"],
    "there is no store": ["tables", "."],
  };
  for (const [words, args] of Object.entries(refusals)) {
    const { status, stderr } = await dalsegno(args, { cwd: temporaryFolder({ "w.json": workflow("") }) });
    assert.is(status, 2);
    assert.match(stderr, words);
  }
});

test.run();
