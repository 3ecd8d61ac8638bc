// The workflow's code, as Temporal's sandbox takes it. Bundling takes longer than all the rest of a worker's start, and
// a bundle serves only the SDK that made it, so it is cached and not shipped.
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { cacheFolder } from "../../files/cache-folder.ts";
import { digestOf } from "../layout.ts";

const workflowsPath = fileURLToPath(
  new URL(`../workflow/workflow${extname(import.meta.url)}`, import.meta.url),
);

export async function workflowBundle(): Promise<string> {
  const cache = cacheFolder();
  if (cache === undefined) return bundle();
  const [file, sources] = [join(cache, "temporal-workflow.bundle"), await readSources()];
  // One digest tells both a bundle of other sources and a file that was half written.
  const headOf = (code: string): string => `${digestOf(sources + code)}\n`;
  const kept = await readFile(file, "utf8").catch(() => "");
  const keptCode = kept.slice(kept.indexOf("\n") + 1);
  if (kept.startsWith(headOf(keptCode))) return keptCode;

  const code = await bundle();
  // A cache that cannot be written only costs time.
  await mkdir(cache, { recursive: true, mode: 0o700 })
    .then(() => writeFile(file, headOf(code) + code, { mode: 0o600 }))
    .catch(() => {});
  return code;
}

async function bundle(): Promise<string> {
  return (await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("WARN") })).code;
}

/** The workflow's folder, and the manifests of the packages that go into its bundle. */
async function readSources(): Promise<string> {
  const [folder, require] = [dirname(workflowsPath), createRequire(import.meta.url)];
  const paths = [
    ...(await readdir(folder)).toSorted().map((name) => join(folder, name)),
    ...["worker", "workflow"].map((name) => require.resolve(`@temporalio/${name}/package.json`)),
  ];
  return JSON.stringify(await Promise.all(paths.map((path) => readFile(path, "utf8"))));
}
