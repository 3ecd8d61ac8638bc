import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { listFiles } from "../../scripts/build/list-files.ts";
import { publish } from "../../scripts/build/publish.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

test("publishing adds, replaces and removes files, and leaves unchanged ones alone", () => {
  const target = temporaryFolder({ same: "1", changed: "old", "a/gone": "" });
  const { ino } = statSync(join(target, "same"));
  publish(temporaryFolder({ same: "1", changed: "new", "b/added": "2" }), target);
  const contents = listFiles(target).map((name) => [name, readFileSync(join(target, name), "utf8")]);
  assert.equal(Object.fromEntries(contents), { same: "1", changed: "new", "b/added": "2" });
  assert.is(statSync(join(target, "same")).ino, ino);
});

test.run();
