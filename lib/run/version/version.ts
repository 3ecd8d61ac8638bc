// A run's version stands for the code that its workflow does not show: what functions call and close over.
import { createRequire } from "node:module";
import { basename } from "node:path";
import { builtIn } from "../../operators/built-in.ts";
import type { Graph, Node } from "../../workflow/graph.ts";
import { writtenSnippets } from "./written-snippets.ts";
import { importedBy, ownFile, sourceDigest } from "./source-files.ts";

/** Each part as messages name it, with its digest. Only the digests are compared, so files may be moved. */
export type Version = [name: string, digest: string][];

export interface VersionOptions {
  readonly version?: string | undefined;
  readonly module?: string | URL | undefined;
  readonly operators?: readonly unknown[] | undefined;
  readonly directory?: string | undefined;
}

export function versionOf({ nodes, setup }: Graph, options: VersionOptions): Version {
  const { version, module, operators = [], directory = "" } = options;
  if (version !== undefined) return [["the version", `=${version}`]];
  const imported = [...setup, ...[...nodes.values()].flatMap(writtenSnippets)].flatMap(
    ({ source, language }) =>
      language === "javascript" && typeof source === "string" ? importedBy(source, directory) : [],
  );
  const parts = [...new Set(imported)].flatMap((file) => filePart(file));
  // A workflow that is all data means the same, whichever program runs it.
  if (![...nodes.values()].some(holdsCode)) return parts;
  if (module !== undefined) parts.push(...moduleVersion(module));
  if (module === undefined || operators.length > 0) parts.push(...filePart(startedScript()));
  return parts;
}

/** As it was when this process first asked. */
export function moduleVersion(module: string | URL): Version {
  return filePart(ownFile(String(module)), String(module));
}

/** The names of the parts that differ. */
export function versionChanges(before: Version, now: Version): string[] {
  const lacking = (parts: Version, others: Version): string[] =>
    parts.flatMap(([name, digest]) => (others.some((other) => other[1] === digest) ? [] : name));
  const gone = lacking(before, now);
  return gone.length > 0 ? gone : lacking(now, before);
}

function filePart(file: string | undefined, key?: string): Version {
  return file ? [[`the source of ${JSON.stringify(basename(file))}`, sourceDigest(file, key)]] : [];
}

function holdsCode(node: Node): boolean {
  return (
    !builtIn.includes(node.definition) ||
    writtenSnippets(node).some(({ source }) => typeof source === "function")
  );
}

export function startedScript(): string | undefined {
  try {
    // As Node finds it, for `node main` and `node .`.
    return ownFile(createRequire(process.execPath).resolve(process.argv[1] ?? ""));
  } catch {
    return undefined;
  }
}
