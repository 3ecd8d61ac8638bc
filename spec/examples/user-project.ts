import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { register as registerTsx } from "tsx/esm/api";
import { root } from "../builder/type-check.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

/** A temporary project that holds these files, with the built package and the examples' needs installed. */
export function userProject(files: Record<string, string> = {}): string {
  const folder = temporaryFolder({ "package.json": '{ "type": "module" }', ...files });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/dalsegno"), "junction");
  for (const name of ["@types", "valibot", "vega-datasets"]) {
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name), "junction");
  }
  return folder;
}

let loader;

/** Runs a module with that folder as the working directory, and gives its exports and what it logged. */
export async function runIn(folder: string, module: URL) {
  loader ??= registerTsx();
  const [directory, original] = [process.cwd(), { ...console }];
  const logged: unknown[][] = [];
  console.log = console.table = (...values: unknown[]) => void logged.push(values);
  process.chdir(folder);
  try {
    return { exports: await import(module.href), logged };
  } finally {
    process.chdir(directory);
    Object.assign(console, original);
  }
}
