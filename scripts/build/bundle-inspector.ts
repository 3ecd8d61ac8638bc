import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const source = "lib/inspector/page";

/** Bundles the inspector's page with its libraries, so that users install none of them. */
export async function bundleInspector(staging: string): Promise<void> {
  const outdir = join(staging, "lib/inspector/assets");
  const notice = "/*! Includes other people's work: see THIRD-PARTY-NOTICES.txt beside this file. */";
  const { metafile } = await build({
    entryPoints: [
      { in: join(source, "main.tsx"), out: "page" },
      { in: join(source, "styles/page.css"), out: "page" },
    ],
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    loader: { ".woff2": "dataurl" },
    banner: { js: notice, css: notice },
    metafile: true,
  });
  cpSync(join(source, "index.html"), join(outdir, "index.html"));
  cpSync("node_modules/elkjs/lib/elk-worker.min.js", join(outdir, "layout-worker.js"));

  const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const packages = new Set(
    bundled.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  writeFileSync(join(outdir, "THIRD-PARTY-NOTICES.txt"), [...packages].toSorted().map(noticeOf).join("\n\n"));
  rmSync(join(staging, source), { recursive: true, force: true });
}

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Record<
    string,
    string
  >;
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`${name} is bundled into the inspector's page, but has no licence file`);
  const heading = `${name} ${version} (${license})\nUnchanged. Its source is in the npm package of that name and version.`;
  return `${heading}\n${"=".repeat(80)}\n${readFileSync(join(folder, file), "utf8")}`;
}
