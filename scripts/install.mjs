// Installs a folder's locked packages unless they are there already: node scripts/install.mjs [FOLDER]
// Plain JavaScript, because it runs before tsx is installed.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const folder = join(import.meta.dirname, "..", process.argv[2] ?? ".");

/** @param {string} path */
function readJson(path) {
  const file = join(folder, path);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

/** @param {string} name */
function isInstalled(name) {
  const installed = readJson(`node_modules/${name}/package.json`);
  const wanted = locked?.[`node_modules/${name}`]?.version;
  return installed !== undefined && (wanted === undefined || installed.version === wanted);
}

const manifest = readJson("package.json");
if (!manifest) throw new Error(`There is no package.json in ${folder}`);
const locked = readJson("package-lock.json")?.packages;

if (!Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).every(isInstalled)) {
  // npm's report goes to standard error, which leaves standard output to the command that follows.
  const { status } = spawnSync("npm install --no-save --include=dev --no-audit --no-fund", {
    cwd: folder,
    shell: true,
    stdio: ["ignore", 2, 2],
  });
  process.exitCode = status ?? 1;
}
