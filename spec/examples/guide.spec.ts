// A block whose first line is a comment with a name is that file. A `text` block is all that the program or the commands
// before it print.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { root } from "../builder/type-check.ts";
import { bin } from "../support/dalsegno.ts";
import { report } from "../support/report.ts";
import { userProject } from "./user-project.ts";

const guide = readdirSync(join(root, "docs/guide")).map((name) => `docs/guide/${name}`);
const blocksOf = (page) => [...readFileSync(join(root, page), "utf8").matchAll(/^```(\w*)\n(.*?)^```$/gms)];

const SHELL = `exec 2>&1; node() { "$NODE" "$@"; }; npx() { shift; node "$BIN" "$@"; }`;
const env = { ...process.env, NODE: process.execPath, BIN: bin };

for (const page of ["README.md", ...guide, "docs/operators.md"]) {
  test(`${page} prints what it says`, () => {
    const cwd = userProject();
    const blocks = blocksOf(page);
    assert.ok(blocks.some(([, language]) => language === "text"));
    for (const [index, [, , text]] of blocks.entries()) {
      const file = /^(?:\/\/|#) (\S+\.\w+)\n/.exec(text)?.[1];
      if (file) writeFileSync(join(cwd, file), text);
      const [, next, printed] = blocks[index + 1] ?? [];
      if (next !== "text") continue;
      const commands = `${SHELL}\n${file ? `node ${file}` : text}`;
      const { stdout, status } = spawnSync("sh", ["-c", commands], { cwd, env, encoding: "utf8" });
      assert.fixture(stdout, printed);
      assert.ok([0, 3].includes(status), `it exited with ${status}`);
    }
  });
}

test("the workflow of docs/workflows.md runs", async () => {
  const [[, , text]] = blocksOf("docs/workflows.md");
  assert.equal((await report(JSON.parse(text))).outputs.growth[1], { n: 1, factor: 1.1 });
});

test.run();
