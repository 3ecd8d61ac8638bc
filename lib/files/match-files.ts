// Finds the files that a pattern or a folder stands for. In a browser, match-files.browser.ts stands in for it.
import type { Stats } from "node:fs";
import { lstat, readdir, realpath, stat } from "node:fs/promises";
import { parse, resolve, sep } from "node:path";
import { compareValues } from "../tables/relational/compare-values.ts";
import { fileError } from "./file-error.ts";
import { isShown, LOGS } from "./left-out.ts";
import { literalOf, nameMatcher } from "./wildcards.ts";

export interface Match {
  /** Relative if the pattern is, with `/` between its parts. */
  readonly path: string;
  readonly name: string;
  /** Undefined for a link that leads nowhere. */
  readonly stats: Pick<Stats, "size" | "mtime"> | undefined;
}

/** What has this very name, if anything. A pipe counts as a file, and so does a link that leads nowhere. */
export async function kindOf(path: string): Promise<"file" | "folder" | undefined> {
  const stats = await statOf(path);
  if (stats?.isDirectory()) return "folder";
  return stats || (await isLink(path)) ? "file" : undefined;
}

/** Sorted by path. A file or folder of the pattern's very name comes before any wildcard in it. */
export async function matchFiles(pattern: string, directory: string | undefined): Promise<Match[]> {
  const { root } = parse(pattern);
  const parts = pattern
    .slice(root.length)
    .split(sep === "/" ? "/" : /[/\\]/)
    .filter((part) => part !== "" && part !== ".");
  const search = new Search(directory ?? "", root.replaceAll(sep, "/"));
  if (await kindOf(resolve(directory ?? "", pattern))) await search.visit(parts, [], []);
  else await search.visit([], parts, []);
  return [...search.found.values()].toSorted((a, b) => compareValues(a.path, b.path));
}

class Search {
  readonly found = new Map<string, Match>();

  constructor(
    private readonly directory: string,
    private readonly root: string,
  ) {}

  /** Matches the rest of the pattern from the path of these names. `around` has the folders that `**` is inside. */
  async visit(
    names: readonly string[],
    rest: readonly string[],
    around: readonly string[],
    opensFolder = true,
  ): Promise<void> {
    const [part, ...after] = rest;
    const literal = part && literalOf(part);
    if (literal) return this.visit([...names, literal], after, around);
    const path = this.root + names.join("/");
    const place = resolve(this.directory, path);
    const stats = await statOf(place);
    if (!stats?.isDirectory()) {
      const isMatch = stats ? stats.isFile() : await isLink(place);
      if (isMatch && rest.every((left) => left === "**"))
        this.found.set(path, { path, name: names.at(-1)!, stats });
      return;
    }
    if (part === undefined && !opensFolder) return;
    const entries = await entriesOf(place);
    if (part === undefined) refuseLogs(place, entries);
    if (part !== undefined && part !== "**") {
      const matches = nameMatcher(part);
      const chosen = entries.filter((name) => matches(name) && (isShown(name) || part.startsWith(".")));
      await inTurns(chosen, (name) => this.visit([...names, name], after, around, part !== "*"));
      return;
    }
    // A link may lead back to a folder around it.
    const identity = await realpath(place);
    if (around.includes(identity)) return;
    if (after.length > 0) await this.visit(names, after, around);
    await inTurns(entries.filter(isShown), (name) =>
      this.visit([...names, name], rest, [...around, identity]),
    );
  }
}

function refuseLogs(folder: string, entries: readonly string[]): void {
  const kind = entries.map((name) => LOGS.get(name)).find(Boolean);
  if (kind)
    throw fileError(
      "read",
      folder,
      new Error(`it is ${kind}, whose files may hold rows that no longer count.`),
    );
}

/** A few dozen at a time keep the disk busy. */
async function inTurns(names: readonly string[], visit: (name: string) => Promise<void>): Promise<void> {
  for (let at = 0; at < names.length; at += 32) await Promise.all(names.slice(at, at + 32).map(visit));
}

function entriesOf(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: unknown) => Promise.reject(fileError("read", folder, error)));
}

function isLink(path: string): Promise<boolean> {
  return lstat(path).then(
    (stats) => stats.isSymbolicLink(),
    () => false,
  );
}

function statOf(path: string): Promise<Stats | undefined> {
  return stat(path).catch((error: NodeJS.ErrnoException) => {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(error.code ?? "")) return undefined;
    throw fileError("read", path, error);
  });
}
