import { existsSync, mkdirSync, readFileSync, renameSync, copyFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listFiles } from "./list-files.ts";

/**
 * Makes the target hold what the staging folder holds. Only changed files are replaced, each by a rename,
 * so a program that is running from the target never meets a missing or half-written file.
 */
export function publish(staging: string, target: string): void {
  const built = new Set(listFiles(staging));
  for (const name of built) {
    const [from, to] = [join(staging, name), join(target, name)];
    if (existsSync(to) && readFileSync(to).equals(readFileSync(from))) continue;
    const beside = join(dirname(to), `.${basename(to)}.${process.pid}`);
    mkdirSync(dirname(to), { recursive: true });
    copyFileSync(from, beside);
    renameSync(beside, to);
  }
  for (const name of listFiles(target)) {
    if (!built.has(name)) rmSync(join(target, name), { force: true });
  }
}
