import { cpSync } from "node:fs";
import { join } from "node:path";
import { listFiles } from "./list-files.ts";

/** Copies what the compiler leaves behind, such as the Python source, to the same place. */
export function copyAssets(staging: string): void {
  for (const name of listFiles("lib")) {
    if (!/\.tsx?$/.test(name)) cpSync(join("lib", name), join(staging, "lib", name));
  }
}
