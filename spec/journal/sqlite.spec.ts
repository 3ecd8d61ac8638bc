import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "libsql";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { openJournal } from "../../lib/journal/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { begin, refused } from "./by-hand.ts";
import { contract } from "./contract.ts";

const newPath = () => join(temporaryFolder(), "jobs.db");

contract(suite("a journal in memory"), () => ":memory:").run();
const test = contract(suite("a journal in a file"), newPath);

async function written(calls = 1) {
  const path = newPath();
  const journal = openJournal(path);
  const run = await begin(journal);
  await Promise.all(Array.from({ length: calls }, (_, at) => run.make(`${at}`, `${at}`, "the result")));
  await run.end();
  await journal.close();
  return path;
}

function change(path, sql) {
  const database = new Sqlite(path);
  database.exec(`${sql}; pragma wal_checkpoint(truncate)`);
  database.close();
  return path;
}

/** Under a new name, so that nothing of it is open. */
const copyOf = (path, edit = (bytes) => bytes) =>
  join(temporaryFolder({ "copy.db": edit(readFileSync(path)) }), "copy.db");

test("it is made at its first use, for its owner alone, and is whole in one file once closed", async () => {
  const path = join(temporaryFolder(), "new", "jobs.db");
  const journal = openJournal(path);
  assert.equal(readdirSync(dirname(dirname(path))), []);
  await (await begin(journal)).make("x", "0", "a");
  const modes = ["", "-wal", "-shm"].map((ending) => statSync(path + ending).mode & 0o777);
  assert.equal(modes, [0o600, 0o600, 0o600]);
  await journal.close();
  await refused(journal.jobs(), "has been closed");
  assert.is(await (await begin(openJournal(copyOf(path)))).reuse("x", "0"), "a");
});

test("a newer, foreign or damaged file is refused by name, and left as it is", async () => {
  const cut = copyOf(await written(500));
  truncateSync(cut, statSync(cut).size - 8192);
  const text = newPath();
  writeFileSync(text, "id,name\n1,a\n");
  for (const [path, cause] of [
    [copyOf(change(await written(), "pragma user_version = 99")), "has format 99"],
    [change(newPath(), "create table jobs (id)"), "another program's database"],
    [text, "is not a journal"],
    [cut, "is damaged"],
    [
      copyOf(await written(500), (bytes) => bytes.fill(7, bytes.length - 8192, bytes.length - 4096)),
      "is damaged",
    ],
  ]) {
    const before = readFileSync(path);
    const error = await refused(begin(openJournal(path)), cause);
    assert.equal(
      [error.name, error.message.includes(path), readFileSync(path).equals(before)],
      ["WorkflowError", true, true],
    );
  }
  await refused(openJournal(temporaryFolder()).jobs(), "it is a folder");
  assert.not.match(
    (await refused(() => openJournal("mysql://me:secret@host/db"), "not mysql://")).message,
    "secret",
  );
});

test("a result that has changed on disk is not given out", async () => {
  const path = copyOf(await written(), (bytes) =>
    bytes.fill("T", bytes.indexOf("the result"), bytes.indexOf("he result")),
  );
  await refused(
    (await begin(openJournal(path))).take("0", "0"),
    'a result of the step "s" is not as it was kept',
  );
});

test("a result past the limit is refused by its step's name", async () => {
  const run = await begin(openJournal(":memory:"));
  await refused(run.make("x", "0", "é".repeat(50_000_001)), 'the step "s" takes 101 MB');
});

test("a write waits for another process's transaction, without holding up this one", async () => {
  const path = await written();
  const run = await begin(openJournal(path));
  const other = new Sqlite(path);
  other.exec("begin immediate");
  setTimeout(() => other.exec("commit"), 20);
  await run.make("y", "1", "b");
  assert.is(other.inTransaction, false);
});

test("in memory, the same calls get the same keys", async () => {
  const keyOf = async () => (await begin(openJournal(":memory:"))).make("x", "0", "a");
  assert.is(await keyOf(), await keyOf());
});

test.run();
