import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { temporaryFolder } from "../support/temporary-folder.ts";

const root = join(import.meta.dirname, "../..");
const from = (specifier: string) => `import { a } from "${specifier}";\nexport const b = a;\n`;

/** The files that the repository's own linter settings refuse under this rule. */
function refused(rule: string, files: Record<string, string>): string[] {
  const cwd = temporaryFolder({ ".oxlintrc.json": readFileSync(join(root, ".oxlintrc.json")), ...files });
  const { stdout } = spawnSync(join(root, "node_modules/.bin/oxlint"), ["--format=json"], { cwd });
  return JSON.parse(stdout.toString())
    .diagnostics.filter(({ code, severity }) => code.includes(rule) && severity === "error")
    .map(({ filename }) => filename)
    .toSorted();
}

test("actors/ may import itself and its three libraries, and nothing else", () => {
  const allowed = {
    "actors/xstate.ts": from("xstate"),
    "actors/rxjs.ts": from("rxjs"),
    "actors/arrow.ts": from("apache-arrow"),
    "actors/beside.ts": from("./rxjs.ts"),
    "actors/below.ts": from("./worker/above.ts"),
    "actors/worker/above.ts": from("../rxjs.ts"),
    "actors/worker/deep/above.ts": from("../../rxjs.ts"),
    "lib/node.ts": from("node:fs"),
    "lib/kernel.ts": from("../actors/rxjs.ts"),
  };
  const forbidden = {
    "actors/bare.ts": from("fs"),
    "actors/dynamic.ts": `export const fs = await import("node:fs");`,
    "actors/lib.ts": from("../lib/node.ts"),
    "actors/node.ts": from("node:fs/promises"),
    "actors/package.ts": from("valibot"),
    "actors/type.ts": `export type { A } from "../lib/node.ts";`,
    "actors/worker/lib.ts": from("../../lib/node.ts"),
  };
  assert.equal(refused("no-restricted-imports", { ...allowed, ...forbidden }), Object.keys(forbidden));
});

test("a circle of imports is refused, even one of types", () => {
  const files = {
    "lib/a.ts": `import type { B } from "./b.ts";\nexport type A = B[];`,
    "lib/b.ts": `import type { A } from "./a.ts";\nexport type B = { a: A };`,
    "lib/c.ts": `export const a = 1;`,
    "lib/d.ts": from("./c.ts"),
  };
  assert.equal(refused("no-cycle", files), ["lib/a.ts", "lib/b.ts"]);
});

test("any is refused in specs too", () => {
  assert.equal(refused("no-explicit-any", { "spec/a.spec.ts": "export let a: any;" }), ["spec/a.spec.ts"]);
});

test.run();
