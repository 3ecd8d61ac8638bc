// The user's own JavaScript, found by the paths that it imports. Finding too much only makes a resume ask.
import { createHash } from "node:crypto";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const IMPORT =
  /\b(?:from|import|require)\s*\(?\s*(?:\/\*[^*]*\*\/\s*)?["'`]((?:\.{1,2}\/?|\/|file:\/\/\/)[^"'`\n?#]*)/g;
const ENDINGS = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "json"].map((each) => `.${each}`);

/** A process loads a module once, so it goes on running the source that was first seen here. */
const digests = new Map<string, string>();

/** Of a file and all that it leads to, wherever they lie. Another `key` stands for another loading of the file. */
export function sourceDigest(file: string, key = file): string {
  if (!digests.has(key)) {
    const hash = createHash("sha256");
    const files = new Set([file]);
    for (const each of files) {
      const text = readFileSync(each, "utf8");
      hash.update(`${text.length}:${text}`);
      if (!each.endsWith(".json")) for (const next of importedBy(text, dirname(each))) files.add(next);
    }
    digests.set(key, hash.digest("hex").slice(0, 16));
  }
  return digests.get(key)!;
}

export function importedBy(code: string, folder: string): string[] {
  return [...code.matchAll(IMPORT)].flatMap(([, specifier = ""]) => {
    // TypeScript names a file by what it compiles to, and loaders let the ending and `index` be left out.
    const paths = [
      specifier,
      specifier.replace(/\.([cm]?)js$/, ".$1ts"),
      specifier.replace(/\.jsx?$/, ".tsx"),
    ];
    paths.push(...ENDINGS.flatMap((ending) => [specifier + ending, `${specifier}/index${ending}`]));
    const isCode = (path: string): boolean => ENDINGS.some((ending) => path.endsWith(ending));
    return [...new Set(paths)].filter(isCode).flatMap((path) => ownFile(path, folder) ?? []);
  });
}

/** The file that a path or a `file:` URL names, unless there is none or it is a package's. */
export function ownFile(name: string, folder = ""): string | undefined {
  try {
    const path = name.startsWith("file:") ? fileURLToPath(name) : resolve(folder, name);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    const file = realpathSync(path);
    return file.split(sep).includes("node_modules") ? undefined : file;
  } catch {
    return undefined;
  }
}
