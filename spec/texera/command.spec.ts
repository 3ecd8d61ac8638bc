import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { dalsegno } from "../support/dalsegno.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { exportOf, lines, loopEnd, loopStart } from "./exports.ts";

const odd = 'a, [\n "b" ]';

const cwd = temporaryFolder({
  "single.json": JSON.stringify(
    exportOf({ text: lines("1\n2\n3"), start: loopStart("text"), end: loopEnd(["start"]) }),
  ),
  "nested.json": JSON.stringify(
    exportOf({
      text: lines("1\n2\n3"),
      outer: loopStart("text", "table"),
      inner: loopStart("outer"),
      innerEnd: loopEnd(["inner"]),
      end: loopEnd(["innerEnd"]),
    }),
  ),
  "exports/script.json": JSON.stringify(
    exportOf({
      scan: ["CSVFileScan", { fileName: "/me/set/v1/n.csv" }],
      named: ["Projection", { attributes: [{ originalAttribute: "n", alias: odd }] }, [["scan"]]],
      script: ["RUDF", {}, [["named"]]],
    }),
  ),
  "exports/n.csv": "n\n1\n",
  "other/n.csv": "n\n2\n",
  "plain.json": JSON.stringify({ operators: { n: { type: "range", count: 1 } } }),
});

const command = (line: string) => dalsegno(line.split(" "), { cwd });
const resultOf = async (line: string) => JSON.parse((await command(`${line} --json`)).stdout);

test("run gives 3 iterations for the single loop, and 9 for the nested one", async () => {
  const [single, nested] = [await resultOf("run single.json"), await resultOf("run nested.json")];
  assert.equal([single.loops.start.iterations, single.outputs.end.length], [3, 3]);
  assert.equal([nested.loops.outer.iterations, nested.loops.inner.iterations], [3, 9]);
  assert.is(nested.outputs.end.map(({ line }) => line).join(""), "123123123");
});

test("check and plan recognise an export", async () => {
  const refused = await command("check exports/script.json");
  assert.is(refused.status, 2);
  assert.match(refused.stderr, 'not supported: RUDF "script"');
  assert.match((await command("plan nested.json")).stdout, "innerEnd");
});

test("datasets are looked for beside the export, or in --data", async () => {
  const line = "run exports/script.json --skip-unsupported";
  assert.equal((await resultOf(line)).outputs, { named: [{ [odd]: 1 }] });
  assert.equal((await resultOf(`${line} --data other`)).outputs, { named: [{ [odd]: 2 }] });
  const { status, stderr } = await command(`${line} --data nowhere`);
  assert.is(status, 2);
  assert.match(stderr, '"/me/set/v1/n.csv" is missing');
});

test("import prints a workflow that runs from anywhere, and warns on standard error", async () => {
  const { stdout, stderr } = await command("import exports/script.json --skip-unsupported");
  assert.is(stderr, 'dalsegno: warning: RUDF "script" is left out: it is not supported.\n');
  writeFileSync(join(cwd, "other/printed.json"), stdout);
  assert.equal((await resultOf("run other/printed.json")).outputs, { named: [{ [odd]: 1 }] });
});

test("import --out writes relative paths, and replaces no file", async () => {
  const line = "import exports/script.json --skip-unsupported --out other/flow.json";
  assert.is((await command(line)).status, 0);
  assert.match(readFileSync(join(cwd, "other/flow.json"), "utf8"), '"path": "../exports/n.csv"');
  assert.match((await command(line)).stderr, "exists already");
});

test("a workflow that is no export takes neither import nor its flags", async () => {
  for (const line of ["import plain.json", "run plain.json --data other"])
    assert.is((await command(line)).status, 2);
});

test.run();
