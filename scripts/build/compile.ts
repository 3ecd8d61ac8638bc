import { spawnSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";

/** Emits JavaScript and declarations. Checking the types is left to `npm run typecheck`. */
export function compile(staging: string): void {
  const { status } = spawnSync(
    process.execPath,
    ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json", "--outDir", staging],
    { stdio: ["ignore", 2, 2] },
  );
  if (status !== 0) throw new Error("The TypeScript compiler failed");
  const command = join(staging, "lib/cli/bin.js");
  if (existsSync(command)) chmodSync(command, 0o755);
}
