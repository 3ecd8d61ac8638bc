import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";

/** For the top of a bundled file. */
export const noticeBanner =
  "/*! Includes other people's work: see THIRD-PARTY-NOTICES.txt beside this file. */";

/** Writes the licence of each package that has one of these files. */
export function writeNotices(files: readonly string[], outdir: string): void {
  const bundled = files.map((path) => resolve(path).replaceAll(sep, "/"));
  // Our own files are staged in node_modules/.cache.
  const packages = new Set(
    bundled.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^./][^/]*/.exec(path)?.[0] ?? []),
  );
  const notices = [...packages].toSorted().map(noticeOf);
  writeFileSync(join(outdir, "THIRD-PARTY-NOTICES.txt"), notices.join("\n\n"));
}

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Record<
    string,
    string
  >;
  const files = readdirSync(folder).filter((each) => /^(licen[cs]e|notice)/i.test(each));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file`);
  const heading = `${name} ${version} (${license})\nUnchanged. Its source is in the npm package of that name and version.`;
  return `${heading}\n${"=".repeat(80)}\n${files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n")}`;
}
