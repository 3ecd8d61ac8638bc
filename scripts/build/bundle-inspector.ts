import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { noticeBanner, writeNotices } from "./write-notices.ts";

const source = "lib/inspector/page";

/** Bundles the inspector's page with its libraries, so that users install none of them. */
export async function bundleInspector(staging: string): Promise<void> {
  const outdir = join(staging, "lib/inspector/assets");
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
    banner: { js: noticeBanner, css: noticeBanner },
    metafile: true,
  });
  cpSync(join(source, "index.html"), join(outdir, "index.html"));
  cpSync("node_modules/elkjs/lib/elk-worker.min.js", join(outdir, "layout-worker.js"));

  writeNotices(
    Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs)),
    outdir,
  );
  rmSync(join(staging, source), { recursive: true, force: true });
}
