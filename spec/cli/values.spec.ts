// Parameters, inputs and answers go in; lines, questions and failures come out.
import { writeFileSync } from "node:fs";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { dalsegno, startDalsegno } from "../support/dalsegno.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { rowLoop, workflowFile } from "./workflow-file.ts";

const flags = (name: string, ...values: string[]) => values.flatMap((value) => [name, value]);

async function refused(args: string[], ...mentions: string[]) {
  const { status, stdout, stderr } = await dalsegno(args);
  assert.equal([status, stdout], [2, ""], stderr);
  for (const mention of mentions) assert.match(stderr, mention);
}

const types = { code: "text", n: "integer", rate: "float", dry: "boolean", day: "date", extra: "json" };
const typed = join(
  temporaryFolder({
    "w.json": JSON.stringify({
      language: "javascript",
      parameters: Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }])),
      operators: {
        one: { type: "range", count: 1 },
        out: { type: "script", input: "one", code: `output = { ${Object.keys(types).join()} }` },
      },
    }),
  }),
  "w.json",
);

test("--param reads its text as the declared type", async () => {
  const given = [
    "code=007=a",
    "n=9007199254740993",
    "rate=1e-3",
    "dry=true",
    "day=2026-03-04",
    'extra={"a":[1]}',
  ];
  const { stdout, stderr } = await dalsegno(["run", typed, "--jsonl", ...flags("--param", ...given)]);
  const row = {
    code: "007=a",
    n: "9007199254740993",
    rate: 0.001,
    dry: true,
    day: "2026-03-04",
    extra: { a: [1] },
  };
  assert.is(stdout, `${JSON.stringify(row)}\n`, stderr);
});

test("missing, unknown and ill-typed parameters are refused together", async () => {
  const given = flags("--param", "n=1.5", "rat=1", "dry=no", "day=2026-02-30");
  await refused(
    ["check", typed, ...given],
    '"n": expected an integer',
    'mean "rate"',
    '"dry"',
    '"day"',
    '"code" is missing',
  );
  await refused(["run", typed, "--param", "n"], "NAME=VALUE");
  await refused(["run", typed, ...flags("--param", "n=1", "n=2")], "given twice");
});

test("--input reads a file from the current folder, whatever its name holds, and a store refuses other contents", async () => {
  const path = workflowFile({ rows: { type: "input" } });
  const cwd = temporaryFolder({ "{i}.csv": "a\n1\n" });
  const command = ["run", path, "--jsonl", "--input", "rows={i}.csv", "--store", "store"];
  assert.is((await dalsegno(command, { cwd })).stdout, '{"a":1}\n');
  writeFileSync(join(cwd, "{i}.csv"), "a\n22\n");
  assert.is((await dalsegno(command, { cwd })).status, 2);
  await refused(["run", path], "--input rows=FILE");
  await refused(["run", path, "--input", "row=a.csv"], 'mean "rows"');
});

test("--jsonl prints a loop's rows while it runs, and cancels it when nobody reads on", async () => {
  const endless = rowLoop({ output: "({ i })" }, { condition: "true", maxIterations: null, collect: "none" });
  const { child, finished } = startDalsegno(["run", workflowFile(endless), "--jsonl"]);
  const [first] = await once(child.stdout, "data");
  child.stdout.destroy();
  assert.match(first, /^\{"i":0\}\n/);
  const { status, stderr } = await finished;
  assert.equal([status, stderr.includes("the run is cancelled")], [141, true], stderr);
});

test("--jsonl prints other operators' rows while they come", async () => {
  const { child, finished } = startDalsegno([
    "run",
    workflowFile({ all: { type: "range", count: 1e12 } }),
    "--jsonl",
  ]);
  const [first] = await once(child.stdout, "data");
  child.stdout.destroy();
  assert.match(first, /^\{"n":0\}\n/);
  assert.is((await finished).status, 141);
});

test("--jsonl prints what the output holds, and needs there to be one", async () => {
  const last = await dalsegno([
    "run",
    workflowFile(rowLoop({}, { collect: "last", iterationColumn: "k" })),
    "--jsonl",
  ]);
  assert.is(last.stdout, '{"n":2,"k":2}\n');
  const one = { type: "range", count: 1 };
  await refused(["run", workflowFile({ a: one, b: one }), "--jsonl"], '"a", "b"');
});

test("a run that waits prints its questions and exits with 3, and with the answers prints all its rows", async () => {
  const path = workflowFile({
    ...rowLoop({ each: { rows: 2 } }, { input: "it's ok", iterationColumn: "k" }),
    "it's ok": { type: "ask", input: "start", columns: { ok: "boolean" } },
  });
  const command = ["run", path, "--store", join(dirname(path), "store")];
  const asked = await dalsegno(command);
  const [token] = /[0-9a-f]{32,}/.exec(asked.stdout) ?? [];
  const question = `question it's ok@0: 2 rows\n  {"n":0}\n  {"n":1}\n  --answer '${token}={"ok": BOOLEAN}'\n\n`;
  assert.equal([asked.status, asked.stdout], [3, question], asked.stderr);

  await refused([...command, "--answer", "it's ok@0=yes"], "needs JSON");
  await refused([...command, "--answer", `it's ok@0={"ok":1}`], "true or false");
  await refused(["run", path, "--answer", "a={}"], "--store");
  const half = await dalsegno([...command, "--jsonl", "--answer", `${token}={"ok":true}`]);
  assert.equal([half.status, half.stdout, half.stderr.includes("question it's ok@1")], [3, "", true]);
  const whole = await dalsegno([...command, "--jsonl", "--answer", `it's ok@1={"ok":false}`]);
  assert.is(
    whole.stdout,
    '{"n":0,"ok":true,"k":0}\n{"n":1,"ok":true,"k":0}\n{"n":2,"ok":false,"k":1}\n',
    whole.stderr,
  );
  assert.not.match(whole.stderr, "leaves out");
});

test("a secret that a loop's variable holds is not printed", async () => {
  const workflow = {
    language: "javascript",
    parameters: { key: { type: "text", secret: true } },
    operators: {
      one: { type: "range", count: 1 },
      start: { type: "loopStart", input: "one", initialization: "i = 0; headers = { token: `a ${key}` }" },
      end: { type: "loopEnd", input: "start" },
    },
  };
  const file = join(temporaryFolder({ "w.json": JSON.stringify(workflow) }), "w.json");
  for (const form of [[], ["--json"]])
    assert.match(
      (await dalsegno(["run", file, "--param", "key=dummy-key", ...form])).stdout,
      '"token":"a ***"',
    );
});

test("the text result sums failures up by message", async () => {
  const path = workflowFile({
    ...rowLoop({ each: { rows: 1 } }, { input: "call", onError: "skip" }),
    numbers: { type: "range", count: 9 },
    call: {
      type: "script",
      input: "start",
      code: "if (i) throw new Error(i === 1 ? 'gone' : 'busy\\n'); output = table",
    },
  });
  const { status, stdout } = await dalsegno(["run", path]);
  assert.is(status, 0);
  const summary = [
    "loop start: 9 iterations, 8 skipped",
    "  7 × call: Error: busy\\n (iterations 2, 3, 4, 5, 6, …)",
    "  1 × call: Error: gone (iteration 1)",
  ];
  assert.match(stdout, summary.join("\n"));
});

test("--run-version stands for the source: the same one goes on after an edit, and another is refused", async () => {
  const module = (body: string) => `export default {
    operators: { numbers: { type: "range", count: 2 }, start: { type: "loopStart", input: "numbers", each: { rows: 1 }, language: "javascript" },
      body: { type: "map", input: "start", columns: { y: ({ row }) => ${body} } }, end: { type: "loopEnd", input: "body", language: "javascript" } } }`;
  const folder = temporaryFolder({ "flow.mjs": module("row.n === 0 ? 7 : bug()") });
  const file = join(folder, "flow.mjs");
  const command = ["run", file, "--json", "--store", join(folder, "store"), "--commit-every", "0"];
  assert.is((await dalsegno([...command, "--run-version", "1"])).status, 1);
  writeFileSync(file, module("8"));
  await refused([...command, "--run-version", "2"], "was edited");
  const { stdout, stderr } = await dalsegno([...command, "--run-version", "1"]);
  assert.match(stdout, /"y": ?7.*"y": ?8/s, stderr);
});

test("--pickle lets a store keep an object that is refused without it", async () => {
  const initialization = "from lib import Model\nmodel = Model()";
  const path = workflowFile(rowLoop({ each: { rows: 1 }, initialization }), "python", {
    "lib.py": "class Model: pass",
  });
  const command = (store: string) => [
    "run",
    path,
    "--store",
    join(dirname(path), store),
    "--commit-every",
    "0",
  ];
  assert.match((await dalsegno(command("plain"))).stderr, /model.*--pickle/s);
  const { status, stderr } = await dalsegno([...command("pickled"), "--pickle"]);
  assert.is(status, 0, stderr);
});

test.run();
