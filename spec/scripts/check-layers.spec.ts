import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { temporaryFolder } from "../support/temporary-folder.ts";

const script = join(import.meta.dirname, "../../scripts/check-layers.ts");

function check(files: Record<string, string>) {
  const options = { cwd: temporaryFolder(files), encoding: "utf8" } as const;
  const { status, stderr } = spawnSync(
    process.execPath,
    ["--import", import.meta.resolve("tsx"), script],
    options,
  );
  return { status, refused: stderr.match(/^lib\S+/gm)?.toSorted() ?? [] };
}

test("a folder may import itself, the kernel and the folders below it", () => {
  const files = {
    "lib/index.ts": `export * from "./run/a.ts";`,
    "lib/run/a.ts": `import "./lanes/b.ts"; import { c } from "../tables/c.ts"; import "../../actors/d.ts";`,
    "lib/iceberg/files/e.ts": `import { f } from "../run/f.ts";`,
  };
  assert.equal(check(files), { status: 0, refused: [] });
});

test("an import that goes up or sideways is refused in every form, and so is a folder with no place", () => {
  const files = {
    "lib/files/lazy.ts": `await import(\n"../run/a.ts");`,
    "lib/run/entry.ts": `import { run } from "../index.ts";`,
    "lib/tables/deep/type.ts": `export type { A } from "../../files/a.ts";`,
    "lib/texera/sideways.ts": `import "../testing/a.ts";`,
  };
  assert.equal(check({ ...files, "lib/util/a.ts": "" }), {
    status: 1,
    refused: [...Object.keys(files), "lib/util"],
  });
});

test.run();
