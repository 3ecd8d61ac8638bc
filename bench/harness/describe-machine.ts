import { readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";

/** The hardware, and the versions of Node and of the peers. */
export function describeMachine(): string {
  const read = (path: string): { version?: string; dependencies?: object } =>
    JSON.parse(readFileSync(join(import.meta.dirname, "..", path, "package.json"), "utf8")) as object;
  const peers = Object.keys(read(".").dependencies ?? {}).map(
    (name) => `${name} ${read(`node_modules/${name}`).version}`,
  );
  return (
    `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores; ` +
    `${process.platform} ${process.arch}, Node ${process.versions.node}; ${peers.join(", ")}.`
  );
}
