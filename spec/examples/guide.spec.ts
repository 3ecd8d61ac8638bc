// A `js` block is a file, named in its first line. A `text` block is what the program or command before it prints.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { root } from "../builder/type-check.ts";
import { bin } from "../support/dalsegno.ts";
import { userProject } from "./user-project.ts";

const guide = readdirSync(join(root, "docs/guide")).map((name) => `docs/guide/${name}`);
const textOf = (page) => readFileSync(join(root, page), "utf8");

function wordsOf(command) {
  assert.match(command, /^npx dalsegno /);
  return [bin, ...[...command.matchAll(/'([^']*)'|\S+/g)].slice(2).map(([word, quoted]) => quoted ?? word)];
}

for (const page of ["README.md", ...guide.filter((each) => !each.endsWith("README.md"))]) {
  test(`${page} prints what it says`, () => {
    const cwd = userProject();
    const blocks = [...textOf(page).matchAll(/^```(\w*)\n(.*?)^```$/gms)];
    let checked = 0;
    for (const [index, [, language, text]] of blocks.entries()) {
      const file = language === "js" && /^\/\/ (\S+\.mjs)\n/.exec(text)[1];
      if (file) writeFileSync(join(cwd, file), text);
      const [, next, printed] = blocks[index + 1] ?? [];
      if (next !== "text") continue;
      const ran = spawnSync(process.execPath, file ? [file] : wordsOf(text), { cwd, encoding: "utf8" });
      assert.fixture(ran.stdout, printed, ran.stderr);
      assert.ok([0, 3].includes(ran.status), ran.stderr);
      checked += 1;
    }
    assert.ok(checked > 0);
  });
}

test.run();
