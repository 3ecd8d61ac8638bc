import { chmodSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { localFiles } from "../../lib/iceberg/files/local-files.ts";
import { icebergStore, listTables } from "../../lib/iceberg/index.ts";
import { run } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { assertTidy, failAt, filesIn, numbers, plain, rejection, visiting } from "./workflows.ts";

const test = suite("damage");

/** A store that has committed three of five iterations. */
async function unfinished() {
  const folder = temporaryFolder();
  await rejection(run(visiting(5, failAt(3)), { store: icebergStore(folder, { commitEvery: 0 }) }));
  const resume = (options = {}) =>
    run(
      visiting(5, () => {}),
      { store: icebergStore(folder, options) },
    );
  const find = (pattern: RegExp) => [...filesIn(folder).keys()].filter((path) => pattern.test(path));
  return { folder, resume, find };
}

const faults = {
  "is missing": (file: string) => rmSync(file),
  "has 10 bytes instead of": (file: string) => truncateSync(file, 10),
  "has been changed": (file: string) => writeFileSync(file, readFileSync(file).fill(9, 20, 22)),
};
for (const [words, damage] of Object.entries(faults)) {
  test(`a data file that ${words} … is named, and the store goes on once it is back`, async () => {
    const { folder, resume, find } = await unfinished();
    const [path = ""] = find(/result-end.*parquet$/);
    const bytes = readFileSync(join(folder, path));
    damage(join(folder, path));
    assert.match(
      (await rejection(resume())).message,
      `${path}, with 1 of the rows of "result:end", ${words}`,
    );
    writeFileSync(join(folder, path), bytes);
    assert.equal(plain(await resume()).outputs.end, numbers(5));
  });
}

test("a damaged commit is named, and fresh gets past it", async () => {
  const { folder, resume, find } = await unfinished();
  const [path = ""] = find(/^commits/);
  const commit = JSON.parse(readFileSync(join(folder, path), "utf8"));
  writeFileSync(join(folder, path), JSON.stringify({ ...commit, progress: 1 }));
  assert.match((await rejection(resume())).message, `${path}, its last commit, has a wrong "progress"`);
  truncateSync(join(folder, path), 30);
  assert.match((await rejection(resume())).message, "is not whole JSON");
  assert.equal(plain(await resume({ fresh: true })).outputs.end, numbers(5));
  await assertTidy(localFiles(folder));
});

test("a newer format is refused, and left as it is", async () => {
  const { folder, resume, find } = await unfinished();
  writeFileSync(join(folder, find(/^commits/)[0]!), '{ "format": 4 }');
  const before = filesIn(folder);
  for (const attempt of [resume, () => resume({ fresh: true }), () => listTables(folder)]) {
    const { name, message } = await rejection(attempt());
    assert.match(`${name}: ${message}`, /^WorkflowError: .* has format 4, and this dalsegno reads up to 3/);
  }
  assert.equal(filesIn(folder), before);
});

test("lost Iceberg metadata is written again", async () => {
  const { folder, resume, find } = await unfinished();
  await resume();
  for (const path of find(/result-end.*metadata/)) rmSync(join(folder, path));
  await resume();
  await assertTidy(localFiles(folder));
});

test("a store that is a file says so", async () => {
  const file = join(temporaryFolder({ store: "" }), "store");
  const error = await rejection(
    run(
      visiting(1, () => {}),
      { store: icebergStore(file) },
    ),
  );
  assert.match(error.message, "a part of its path is a file, not a folder");
});

test("a read-only folder stops a run with its cause, and still gives a finished one's results", async () => {
  const { folder, resume } = await unfinished();
  const folders = ["", "commits", "owners", "tables"].map((name) => join(folder, name));
  async function readOnly<T>(work: () => Promise<T>): Promise<T> {
    // Permissions do not bind root.
    const isRoot = process.geteuid?.() === 0;
    for (const each of folders) chmodSync(each, 0o555);
    if (isRoot) process.seteuid!(65_534);
    try {
      return await work();
    } finally {
      if (isRoot) process.seteuid!(0);
      for (const each of folders) chmodSync(each, 0o755);
    }
  }
  assert.match(
    (await readOnly(() => rejection(resume()))).message,
    /Cannot write ".*": permission is denied/,
  );
  await resume();
  assert.equal(plain(await readOnly(resume)).outputs.end, numbers(5));
});

test.run();
