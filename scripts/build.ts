// Builds dist/, unless it is up to date. The steps write to a staging folder, which is then published.
// It is the script `postprepare`, which npm runs for a git URL as it does `prepare`, but does not warn of.
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bundleCommand } from "./build/bundle-command.ts";
import { bundleInspector } from "./build/bundle-inspector.ts";
import { compile } from "./build/compile.ts";
import { copyAssets } from "./build/copy-assets.ts";
import { listFiles } from "./build/list-files.ts";
import { publish } from "./build/publish.ts";
import { writeSchema } from "./build/write-schema.ts";

/** Each step runs in the repository's root, in this order, and writes under the folder it is given. */
const steps: readonly ((staging: string) => void | Promise<void>)[] = [
  compile,
  bundleCommand,
  copyAssets,
  bundleInspector,
  writeSchema,
];

const sourceFolders = ["actors", "lib", "scripts/build"];
const settings = ["scripts/build.ts", "package.json", "tsconfig.json", "tsconfig.build.json"];
const cache = "node_modules/.cache/dalsegno";
const stamp = join(cache, "built");

function fingerprint(folders: readonly string[], files: readonly string[] = []): string {
  const hash = createHash("sha256");
  const paths = folders.flatMap((folder) => listFiles(folder).map((name) => join(folder, name)));
  for (const path of [...paths, ...files]) {
    const { size, mtimeMs } = statSync(path);
    hash.update(`${path} ${size} ${mtimeMs}\n`);
  }
  return hash.digest("hex");
}

process.chdir(join(import.meta.dirname, ".."));
const sources = fingerprint(sourceFolders, settings);

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== sources + fingerprint(["dist"])) {
  mkdirSync(cache, { recursive: true });
  const staging = mkdtempSync(join(cache, "staging-"));
  try {
    for (const step of steps) await step(staging);
    publish(staging, "dist");
    writeFileSync(stamp, sources + fingerprint(["dist"]));
  } finally {
    rmSync(staging, { recursive: true });
  }
}
