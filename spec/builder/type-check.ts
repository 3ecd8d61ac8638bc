import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const root = join(import.meta.dirname, "../..");

/** What the compiler says of a project that imports the built package: nothing, if all is well. */
export function typeCheck(project: string): string {
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, "-p", project], { encoding: "utf8" });
  return status === 0 ? "" : `${stdout}${stderr}exit status ${status}`;
}
