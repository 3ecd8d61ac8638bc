import { readFileSync, realpathSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { build, type Plugin } from "esbuild";
import { noticeBanner, writeNotices } from "./write-notices.ts";

/** What every run loads. The bundle runs only workflows that import nothing, so no second copy meets these. */
const BUNDLED = /^(xstate|rxjs|valibot|acorn|apache-arrow|flatbuffers|json-with-bigint|tslib)(\/|$)/;

/** Importing one of Node's modules also loads all that it would otherwise load on first use. */
const requireBuiltIns: Plugin = {
  name: "require-built-ins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: "built-in" }));
    bundler.onLoad({ filter: /./, namespace: "built-in" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

const leaveOthers: Plugin = {
  name: "leave-others",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^.]/ }, ({ path, kind }) =>
      kind === "entry-point" || BUNDLED.test(path) ? undefined : { external: true },
    ),
};

/**
 * Node spends longer finding hundreds of modules than a small workflow takes to run, so the command's
 * thread gets them as a few files too. What loads lazily still does.
 */
export async function bundleCommand(staging: string): Promise<void> {
  const root = realpathSync(staging);
  const outdir = join(root, "lib/cli/bundled");
  // Python source, pages and the programs of threads are found from the module that asks for them.
  const keepPlaces: Plugin = {
    name: "keep-places",
    setup: (bundler) =>
      bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
        if (!path.startsWith(root)) return undefined;
        const place = JSON.stringify(relative(outdir, path).replaceAll(sep, "/"));
        const source = readFileSync(path, "utf8");
        return { contents: source.replaceAll("import.meta.url", `new URL(${place}, import.meta.url).href`) };
      }),
  };
  const { metafile } = await build({
    entryPoints: [join(root, "lib/cli/command-thread.js")],
    absWorkingDir: root,
    nodePaths: [resolve("node_modules")],
    outdir,
    bundle: true,
    splitting: true,
    chunkNames: "part-[hash]",
    // Not "node", for which RxJS offers only CommonJS, from which nothing unused can be left out.
    platform: "neutral",
    mainFields: ["module", "main"],
    conditions: ["module", "es2015"],
    format: "esm",
    minifyWhitespace: true,
    lineLimit: 200,
    banner: { js: noticeBanner },
    metafile: true,
    plugins: [requireBuiltIns, leaveOthers, keepPlaces],
    logLevel: "error",
  });
  writeNotices(metafile, outdir, root);
  await bundleMainThread(join(root, "lib/cli/bin.js"));
}

/** The main thread only reads the command line. What the commands import as they execute, it never does. */
async function bundleMainThread(bin: string): Promise<void> {
  const leaveLazy: Plugin = {
    name: "leave-lazy",
    setup: (bundler) =>
      bundler.onResolve({ filter: /./ }, ({ kind }) =>
        kind === "dynamic-import" ? { external: true } : undefined,
      ),
  };
  await build({
    entryPoints: [bin],
    outfile: bin,
    allowOverwrite: true,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    plugins: [requireBuiltIns, leaveLazy],
    logLevel: "error",
  });
}
