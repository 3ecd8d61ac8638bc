// Refuses an import, of types too, that does not go down through lib/'s folders. Run it in the repository's root.
import { readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { listFiles } from "./build/list-files.ts";

/** From the top. Folders that share a layer do not import one another. */
const layers = [
  ["cli"],
  ["temporal", "texera", "testing", "opentelemetry"],
  ["inspector"],
  ["iceberg", "journal"],
  ["index.ts"],
  ["builder"],
  ["execution"],
  ["lanes"],
  ["run"],
  ["steps"],
  ["workflow"],
  ["operators"],
  ["snippets"],
  ["files"],
  ["tables"],
  ["validation"],
];

const depthOf = (folder: string): number => layers.findIndex((layer) => layer.includes(folder));

function problemsOf(name: string): string[] {
  const [folder = ""] = name.split(sep);
  if (depthOf(folder) < 0) return [`lib/${folder} has no place in the order of folders`];
  const source = readFileSync(join("lib", name), "utf8");
  return [...source.matchAll(/\b(?:from|import)\s*\(?\s*"(\.[^"]+)"/g)].flatMap(([, specifier = ""]) => {
    const [top, target = ""] = join("lib", dirname(name), specifier).split(sep);
    const isAllowed = top === "actors" || target === folder || depthOf(target) > depthOf(folder);
    return isAllowed ? [] : [`${join("lib", name)} imports ${specifier}, which is not below lib/${folder}`];
  });
}

const sources = listFiles("lib").filter((name) => /\.tsx?$/.test(name));
const problems = new Set(sources.flatMap(problemsOf));
for (const problem of problems) console.error(problem);
process.exitCode = problems.size > 0 ? 1 : 0;
