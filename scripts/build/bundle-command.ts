import { readFileSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { build, type Plugin } from "esbuild";

/**
 * Node spends longer finding our two hundred modules than a small workflow takes to run, so the command's
 * thread gets them as a few files too. Dependencies stay outside, and what loads lazily still does.
 */
export async function bundleCommand(staging: string): Promise<void> {
  const root = realpathSync(staging);
  const outdir = join(root, "lib/cli/bundled");
  // Python source, pages and the programs of threads are found from the module that asks for them.
  const keepPlaces: Plugin = {
    name: "keep-places",
    setup: (bundler) =>
      bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
        const place = JSON.stringify(relative(outdir, path).replaceAll(sep, "/"));
        const source = readFileSync(path, "utf8");
        return { contents: source.replaceAll("import.meta.url", `new URL(${place}, import.meta.url).href`) };
      }),
  };
  await build({
    entryPoints: [join(root, "lib/cli/command-thread.js")],
    absWorkingDir: root,
    outdir,
    bundle: true,
    splitting: true,
    chunkNames: "part-[hash]",
    packages: "external",
    platform: "node",
    format: "esm",
    plugins: [keepPlaces],
    logLevel: "error",
  });
}
