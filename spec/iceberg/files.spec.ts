import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { FencedError } from "../../lib/iceberg/commits/fenced-error.ts";
import { defineOperator, run, start, type Workflow } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { beforeCommit, contentsOf, runFrom, runIn } from "./crash-points.ts";
import { type Disk, memoryFiles, storeOn } from "./memory-files.ts";
import { failAt, rejection } from "./workflows.ts";

const test = suite("a stored run's files");
const ZERO = { "state.csv": "n\n0\n" };

/** `visit` is called after the file has been written, and is no part of what the store remembers. */
function loopOf(
  body: Record<string, object>,
  visit: (i: number) => unknown = () => {},
  start = {},
): Workflow {
  const operators = {
    one: { type: "range", count: 1 },
    start: { type: "loopStart", input: "one", each: { times: 4 }, ...start },
    ...body,
    visit: { type: "script", input: "save", code: async ({ table, i }) => (await visit(i), table) },
    end: { type: "loopEnd", input: "visit" },
  };
  return { language: "javascript", operators };
}

const counting = (save = {}) => ({
  state: { type: "read", input: "start", path: "state.csv" },
  add: { type: "map", input: "state", columns: { n: "row.n + 1" } },
  save: { type: "write", input: "add", path: "state.csv", repeat: "replace", ...save },
});

const saving = (path: string) => ({
  number: { type: "map", input: "start", columns: { n: "i" } },
  save: { type: "write", input: "number", path, repeat: "replace" },
});

function newStore(files: Record<string, string>) {
  const [directory, disk]: [string, Disk] = [temporaryFolder(files), new Map()];
  const runOn = (workflow: Workflow, options = {}) =>
    run(workflow, { directory, store: storeOn(memoryFiles(disk), options) });
  return { directory, runOn };
}

test("a file that is a loop's state goes back with the commit, after a crash at any step", async () => {
  const workflow = loopOf(counting());
  const expected = await runIn(ZERO, workflow);
  assert.equal("files" in expected && expected.files, { "state.csv": "n\n4\n" });
  for (const commitEvery of [0, Infinity]) {
    const settings = { commitEvery };
    const crashesAt = (path: string) => !path.includes("/metadata/");
    const { crashes } = await runFrom({ disk: new Map(), files: ZERO }, workflow, { settings, crashesAt });
    assert.ok(crashes.some(({ files }) => Object.keys(files).some((name) => name.endsWith(".old"))));
    for (const [step, remains] of crashes.entries()) {
      const { ending, disk } = await runFrom(remains, workflow, { settings: { commitEvery: Infinity } });
      assert.equal(ending, expected, `step ${step}`);
      assert.equal(
        [...disk.keys()].filter((path) => path.startsWith("undo/")),
        [],
      );
    }
  }
});

test("a failure takes back the failed iteration's file, and with keepOnFailure the next run does", async () => {
  for (const [keepOnFailure, left] of [
    [false, 2],
    [true, 3],
  ] as const) {
    const { directory, runOn } = newStore(ZERO);
    await rejection(runOn(loopOf(counting({ keepOnFailure }), failAt(2)), { commitEvery: Infinity }));
    assert.is(contentsOf(directory)["state.csv"], `n\n${left}\n`);
    await runOn(loopOf(counting({ keepOnFailure })));
    assert.equal(contentsOf(directory), { "state.csv": "n\n4\n" });
  }
});

test("a file that was edited after a crash is not overwritten, and the run is refused", async () => {
  const workflow = loopOf(counting());
  const { crashes } = await runFrom({ disk: new Map(), files: ZERO }, workflow, { crashesAt: beforeCommit });
  const { disk, files } = crashes.find((each) => each.files["state.csv"] === "n\n3\n")!;
  const directory = temporaryFolder({ ...files, "state.csv": "n\n70\n" });
  const error = await rejection(run(workflow, { directory, store: storeOn(memoryFiles(disk)) }));
  assert.match(error.message, `other input: "state.csv" has changed`);
  assert.equal(contentsOf(directory), { "state.csv": "n\n70\n" });
});

test("after a kill, a custom operator's file goes back only at no loss to whoever has written it since", async () => {
  const names = ["kept.txt", "made.txt", "theirs.txt", "unmade.txt"];
  const OLD = { "kept.txt": "old", "theirs.txt": "old" };
  const THEIRS = { "theirs.txt": "edited", "unmade.txt": "edited" };
  const disk: Disk = new Map();
  const kills = new Map<string, { disk: Disk; files: Record<string, string> }>();
  let isResumed = false;
  const kill = (when: string, directory: string) =>
    kills.set(when, { disk: new Map(disk), files: { ...contentsOf(directory), ...THEIRS } });
  const renaming = defineOperator({
    type: "renaming",
    open: (_, context) => ({
      async finish() {
        if (isResumed) throw new Error("the end");
        for (const name of [...names, "theirs.txt"]) {
          await context.noteOutput(name);
          if (name === "unmade.txt") continue;
          writeFileSync(join(context.directory!, "draft"), "ours");
          renameSync(join(context.directory!, "draft"), join(context.directory!, name));
        }
        kill("at work", context.directory!);
        return { n: 1 };
      },
    }),
  });
  const later = defineOperator({
    type: "later",
    open: (_, context) => ({
      async finish() {
        // The uses of a file take turns.
        for (const name of names) await context.noteInput(name);
        kill("finished", context.directory!);
      },
    }),
  });
  const workflow = loopOf(
    { rename: { type: renaming, input: "start" }, save: { type: later, input: "rename" } },
    undefined,
    { each: { times: 1 } },
  );
  await run(workflow, { directory: temporaryFolder(OLD), store: storeOn(memoryFiles(disk)) });
  isResumed = true;
  async function recovered(when: string) {
    const { disk, files } = kills.get(when)!;
    const directory = temporaryFolder(files);
    const execution = start(workflow, { directory, store: storeOn(memoryFiles(disk), { takeOver: true }) });
    const warnings: string[] = [];
    execution.events$.subscribe((event) => event.type === "warning" && warnings.push(event.message));
    assert.match((await rejection(execution.result)).message, "the end");
    assert.not([...disk.keys()].some((path) => path.startsWith("undo/")));
    return { files: contentsOf(directory), warnings: warnings.join("\n") };
  }
  assert.equal((await recovered("finished")).files, { "kept.txt": "old", ...THEIRS });
  // Nobody can tell whose these are.
  const { files, warnings } = await recovered("at work");
  for (const name of Object.keys(THEIRS)) {
    const [, copy] = new RegExp(`${name}" .*(\\.dalsegno-.*)"`).exec(warnings) ?? [];
    assert.is(files[copy], "edited");
  }
  assert.equal(
    Object.entries(files).filter(([name]) => !name.startsWith(".")),
    Object.entries(OLD),
  );
});

const copying = {
  part: { type: "read", input: "start", path: "in/{i}.csv" },
  save: { type: "write", input: "part", path: "{i}.csv" },
};
const parts = Object.fromEntries([0, 1, 2, 3].map((n) => [`in/${n}.csv`, `n\n${n}\n`]));

test("an edit to an input is noticed although a written path's template matches it", async () => {
  const { directory, runOn } = newStore(parts);
  await runOn(loopOf(copying));
  writeFileSync(join(directory, "in/1.csv"), "n\n7\n");
  assert.match((await rejection(runOn(loopOf(copying)))).message, `"in/1.csv" has changed`);
});

test("the file that a failed iteration read may be mended, also while other lanes commit", async () => {
  for (const concurrency of [1, 4]) {
    const { directory, runOn } = newStore({ ...parts, "in/2.csv": 'n\n"2\n' });
    const workflow = loopOf(copying, undefined, { concurrency });
    assert.match((await rejection(runOn(workflow))).message, "2.csv");
    writeFileSync(join(directory, "in/2.csv"), "n\n2\n");
    assert.is((await runOn(workflow)).outputs["end"]!.numRows, 4);
  }
});

test("a file that is added to a pattern or a folder, or removed, is noticed, but not the run's own", async () => {
  const sources = [
    { type: "files", pattern: "in/*.csv" },
    { type: "read", path: "in/*.csv" },
    { type: "read", path: "in" },
  ];
  for (const source of sources) {
    const { directory, runOn } = newStore(parts);
    const workflow = (visit?) => loopOf({ one: source, ...saving("in/made-{i}.csv") }, visit);
    await rejection(runOn(workflow(failAt(2))));
    writeFileSync(join(directory, "in/4.csv"), "n\n4\n");
    rmSync(join(directory, "in/1.csv"));
    const { message } = await rejection(runOn(workflow()));
    for (const change of [`"in/4.csv" is new`, `"in/1.csv" is gone`]) assert.match(message, change);
    rmSync(join(directory, "in/4.csv"));
    writeFileSync(join(directory, "in/1.csv"), parts["in/1.csv"]!);
    for (const _ of ["resumed", "finished"]) assert.is((await runOn(workflow())).outputs["end"]!.numRows, 16);
  }
});

test("two values that lead to one file are noticed across a resume", async () => {
  const { runOn } = newStore({});
  const start = { initialization: "name = 1" };
  const workflow = (visit) => {
    const { operators, language } = loopOf(saving("{name}.csv"), visit, start);
    const end = { ...operators["end"]!, update: "name = i === 2 ? '1' : i + 2" };
    return { language, operators: { ...operators, end } } as Workflow;
  };
  await rejection(runOn(workflow(failAt(2))));
  assert.match((await rejection(runOn(workflow(() => {})))).message, `Both name = 1 and name = "1" lead to`);
});

test("of lanes that write one path, the highest iteration's rows stay, though it comes first", async () => {
  let lastHasWritten: () => void;
  const written = new Promise<void>((resolve) => (lastHasWritten = resolve));
  const code = async ({ i }) => {
    if (i < 3) await written;
    return [{ n: i }];
  };
  const body = {
    wait: { type: "script", input: "start", code },
    save: { type: "write", input: "wait", path: "last.csv", repeat: "replace" },
  };
  const ending = await runIn(
    {},
    loopOf(body, () => lastHasWritten(), { concurrency: 4 }),
  );
  assert.equal("files" in ending && ending.files, { "last.csv": "n\n3\n" });
});

test("lanes cannot share a file as their state", async () => {
  const ending = await runIn(ZERO, loopOf(counting(), undefined, { concurrency: 2 }));
  assert.match(
    "error" in ending ? ending.error.message : "",
    /state.csv" is read in iteration \d of "start" and/,
  );
});

test("an owner that is frozen just before its rename cannot replace its successor's file", async () => {
  const directory = temporaryFolder();
  const disk: Disk = new Map();
  const body = (text: string) => ({
    text: { type: "script", input: "start", code: () => [{ text }] },
    save: { type: "write", input: "text", path: "{i}.csv" },
  });
  const files = memoryFiles(disk);
  let frozen = false;
  // It has been told that it is still the owner by the time the other runs.
  const list = async (folder: string) => {
    const listing = await files.list(folder);
    if (frozen || folder !== "commits" || (await files.list("undo")).size === 0) return listing;
    frozen = true;
    await run(loopOf(body("successor")), { directory, store: storeOn(files, { takeOver: true }) });
    return listing;
  };
  await rejection(run(loopOf(body("frozen")), { directory, store: storeOn({ ...files, list }) }));
  assert.equal(Object.values(contentsOf(directory)), Array(4).fill("text\nsuccessor\n"));
});

test("an owner that has been replaced writes no further file", async () => {
  const { directory, runOn } = newStore({});
  const takeOver = async (i: number) => {
    if (i !== 0) return;
    await runOn(loopOf(saving("{i}.csv")), { takeOver: true });
    rmSync(join(directory, "1.csv"));
  };
  const error = await rejection(runOn(loopOf(saving("{i}.csv"), takeOver), { commitEvery: Infinity }));
  assert.instance((error.cause as Error).cause, FencedError);
  assert.equal(Object.keys(contentsOf(directory)), ["0.csv", "2.csv", "3.csv"]);
  assert.is(readFileSync(join(directory, "0.csv"), "utf8"), "n\n0\n");
});

test("a finished store names a written file that is gone", async () => {
  const { directory, runOn } = newStore({});
  await runOn(loopOf(saving("{i}.csv")));
  rmSync(join(directory, "2.csv"));
  const { warnings } = await runOn(loopOf(saving("{i}.csv")));
  assert.match(warnings.map(({ message }) => message).join(), `what it wrote to "2.csv" is gone`);
});

test("the next run removes a draft that a kill left half written", async () => {
  const [directory, disk]: [string, Disk] = [temporaryFolder(), new Map()];
  let remains: { disk: Disk; draft: string } | undefined;
  const files = memoryFiles(disk, (path) => {
    const draft = readdirSync(directory).find((name) => name.endsWith(".tmp"));
    if (draft && path.startsWith("undo/")) remains ??= { disk: new Map(disk), draft };
  });
  await run(loopOf(saving("{i}.csv")), { directory, store: storeOn(files) });
  writeFileSync(join(directory, remains!.draft), "n\n");
  await run(loopOf(saving("{i}.csv")), {
    directory,
    store: storeOn(memoryFiles(remains!.disk), { takeOver: true }),
  });
  assert.equal(readdirSync(directory).toSorted(), ["0.csv", "1.csv", "2.csv", "3.csv"]);
});

test("the parts of an appended file outlast a failure, but not the run's end or a fresh start", async () => {
  const { directory, runOn } = newStore({});
  const { number, save } = saving("all.csv");
  const appending = (visit) => loopOf({ number, save: { ...save, repeat: "append" } }, visit);
  await rejection(runOn(appending(failAt(3))));
  await rejection(runOn(appending(failAt(2)), { fresh: true }));
  await runOn(appending(failAt(1)));
  assert.equal((await runOn(appending(failAt(1)))).warnings, []);
  assert.equal(
    [readdirSync(directory), contentsOf(directory)],
    [["all.csv"], { "all.csv": "n\n0\n1\n2\n3\n" }],
  );
});

test.run();
