// Each store under formats/ was written by the version of dalsegno that introduced its format.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { loadWorkflow } from "../../lib/files/load-workflow.ts";
import { localFiles } from "../../lib/iceberg/files/local-files.ts";
import { icebergStore } from "../../lib/iceberg/index.ts";
import { run, type Workflow } from "../../lib/index.ts";
import { earlierForms } from "../../lib/run/storage/earlier-form.ts";
import { fromTexera } from "../../lib/texera/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { assertTidy, plain, rejection } from "./workflows.ts";

const test = suite("stores of each format");

async function copyOf(name: string) {
  const directory = temporaryFolder();
  cpSync(join(import.meta.dirname, "formats", name), directory, { recursive: true });
  const { workflow } = await loadWorkflow(join(directory, "workflow.json"));
  return { directory, workflow: workflow as Workflow };
}

test("format 1, stopped within nested loops, resumes", async () => {
  const { directory, workflow } = await copyOf("1-nested");
  let resumedAt: number[] = [];
  const store = icebergStore(directory, {
    onResume: ({ iterations }) => (resumedAt = iterations.map(({ iteration }) => iteration)),
  });
  assert.equal(plain(await run(workflow, { store })), plain(await run(workflow)));
  assert.equal(resumedAt, [1, 1]);
});

test("format 1, stopped or finished in a concurrent loop over files, gives its result and knows its inputs", async () => {
  for (const name of ["stopped", "finished"]) {
    const { directory, workflow } = await copyOf("1-files");
    const location = join(directory, name);
    const runOn = (resume: boolean) =>
      run(workflow, { directory, store: icebergStore(location, { resume }) });
    const expected = plain(await run(workflow, { directory }));
    // It was stopped by a lower maxIterations.
    assert.equal(plain(await runOn(name === "stopped")), expected);
    assert.equal(plain(await runOn(false)), expected);
    await assertTidy(localFiles(location));
    writeFileSync(join(directory, "in/0.csv"), "n\n7\n");
    assert.match((await rejection(runOn(false))).message, `"in/0.csv" has changed`);
  }
});

test("format 1, stopped or finished in an export from Texera, keeps to the import that it was made with", async () => {
  const directory = temporaryFolder();
  cpSync(join(import.meta.dirname, "formats", "1-texera"), directory, { recursive: true });
  const exported = JSON.parse(readFileSync(join(directory, "export.json"), "utf8"));
  const imported = () =>
    fromTexera(exported, { data: directory, directory, skipUnsupported: true, warn() {} });
  let printed = "";
  const runOn = (name: string, fresh = false, workflow = imported()) =>
    run(workflow, {
      directory,
      print: (text) => void (printed += text),
      store: icebergStore(join(directory, name), { fresh }),
    });

  // The last finds the store in the present format.
  for (const name of ["finished", "stopped", "stopped"]) {
    const result = await runOn(name);
    assert.equal(
      plain(result).outputs.end.map(({ x, d }) => [x, d]),
      [
        ["a", "5/28/2010"],
        ["", "6/1/2010"],
        ["c", "6/2/2010"],
      ],
    );
    assert.match(result.warnings[0].message, "earlier version's import");
  }
  assert.is(printed, "2\n");

  const edited = imported();
  edited.operators.kept.where.any[0][2] = "1";
  assert.match((await rejection(runOn("finished", false, edited))).message, "another workflow");
  for (const fresh of [true, false])
    assert.is(plain(await runOn("finished", fresh)).outputs.chart[1].x, null);
});

test("format 2, with one of two questions answered, goes on with all that it has kept", async () => {
  const { directory, workflow } = await copyOf("2-waiting");
  const options = { directory, parameters: { rate: 0.5 }, inputs: { given: [{ n: 1 }, { n: 2 }, { n: 3 }] } };
  const stored = { ...options, store: icebergStore(join(directory, "store")) };
  const refusals = [
    [{ parameters: { rate: 1 } }, `other parameters: "rate";`],
    [{ inputs: { given: [] } }, `"given" differ`],
    [{ answers: { "approve@1": { approved: false } } }, "another answer"],
  ] as const;
  for (const [other, reason] of refusals) {
    const { message } = await rejection(run(workflow, { ...stored, ...other }));
    assert.match(message, reason, message);
  }
  const answers = { "approve@0": { approved: false } };
  const result = plain(await run(workflow, { ...stored, answers }));
  assert.equal(result.outputs.end, [
    { n: 0, approved: false },
    { n: 1, approved: true },
  ]);
  const onAsk = ({ id }) => ({ approved: id === "approve@1" });
  const expected = plain(await run(workflow, { ...options, onAsk }));
  // A file's row has the time of its copying.
  for (const each of [result, expected]) delete each.loops.start.variables.file.modified;
  assert.equal(result, expected);
});

async function withFunctions(name: string) {
  const folder = temporaryFolder();
  cpSync(join(import.meta.dirname, "formats/2-functions", name), folder, { recursive: true });
  // As text, since a loader would rewrite the functions whose text the store knows.
  const source = readFileSync(join(import.meta.dirname, "formats/2-functions/released.mjs"), "utf8");
  const programs = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  const visited: number[] = [];
  return { folder, visited, workflow: programs[name]((n: number) => visited.push(n)) };
}

test("format 2, of functions with retry, timeout and rate, goes on unasked with what its lanes had finished", async () => {
  const { folder, visited, workflow } = await withFunctions("attempts");
  const { outputs } = plain(await run(workflow, { store: icebergStore(folder) }));
  assert.equal([outputs.end.map(({ twice }) => twice), visited], [[0, 2, 4, 6, 8], [3]]);
});

test("format 2, with state in closures, hands it to the upgraded program as variables", async () => {
  const { folder, visited, workflow } = await withFunctions("closures");
  assert.match((await rejection(run(workflow, { store: icebergStore(folder) }))).message, `"next"`);

  workflow.operators.start.initialization = () => ({ log: [], seen: [], tally: { total: 0 } });
  Object.assign(workflow.operators.body.columns, {
    count: ({ row, seen }) => (visited.push(row.n), seen.push(row.n)),
    total: ({ row, tally }) => (tally.total += row.n),
  });
  assert.match((await rejection(run(workflow, { store: icebergStore(folder) }))).message, "--resume");
  const resumed = plain(await run(workflow, { store: icebergStore(folder, { resume: true }) }));
  assert.equal(visited, [3, 4]);
  assert.equal(resumed, plain(await run(workflow)));
});

test("format 3 holds the definition of an import, and keeps to it when the translation changes", async () => {
  const directory = temporaryFolder();
  cpSync(join(import.meta.dirname, "formats/1-texera/a.csv"), join(directory, "a.csv"));
  const exported = JSON.parse(
    readFileSync(join(import.meta.dirname, "formats/1-texera/export.json"), "utf8"),
  );
  const imported = () => fromTexera(exported, { data: directory, skipUnsupported: true, warn() {} });
  const runOn = (workflow: Workflow) =>
    run(workflow, { print() {}, store: icebergStore(join(directory, "store")) });
  const first = plain(await runOn(imported()));

  const later = imported();
  later.operators.added = { type: "range", count: 1 };
  earlierForms.get(later)!.imported.definition = JSON.stringify(later);
  const second = await runOn(later);
  assert.equal(plain(second).outputs, first.outputs);
  assert.match(second.warnings[0].message, "earlier version's import");
});

test.run();
