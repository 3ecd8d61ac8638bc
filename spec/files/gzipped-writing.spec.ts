import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "../../lib/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const writing = (count: number, path: string, more = {}) => ({
  operators: { rows: { type: "range", count }, save: { type: "write", input: "rows", path }, ...more },
});

test("a text file whose name ends in .gz holds what the plain one does, as one gzip member", async () => {
  const directory = temporaryFolder();
  for (const [count, name] of [
    [150_000, "a.csv"],
    [3, "b.jsonl"],
    [0, "c.json"],
  ] as const) {
    for (const path of [name, `${name}.gz`]) await run(writing(count, path), { directory });
    const [whole, packed] = [name, `${name}.gz`].map((each) => readFileSync(join(directory, each)));
    assert.ok(gunzipSync(packed!).equals(whole!));
    // The last member's trailer gives its own size only.
    assert.is(packed!.readUInt32LE(packed!.length - 4), whole!.length);
  }
});

test("a failed run leaves no gzipped draft", async () => {
  const directory = temporaryFolder();
  const fail = {
    type: "filter",
    input: "save",
    where: ({ row }) => row.n < 100_000 || assert.unreachable("stop"),
  };
  await run(writing(300_000, "a.csv.gz", { fail }), { directory }).then(
    () => assert.unreachable(),
    (error) => assert.match(error.message, "stop"),
  );
  assert.equal(readdirSync(directory), []);
});

test.run();
