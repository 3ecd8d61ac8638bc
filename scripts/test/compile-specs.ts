// Compiles the specs once, each to a file that imports the built package. A loader would cost each process a second.
import { readFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin, transform } from "esbuild";

const root = join(import.meta.dirname, "../..");
const COMPILED = ".cache/specs";
const watchedUvu = join(import.meta.dirname, "watched-uvu.ts");

const asBuilt: Plugin = {
  name: "as-built",
  setup(bundler) {
    bundler.onResolve({ filter: /^uvu$/ }, ({ importer }) =>
      importer === watchedUvu ? undefined : { path: watchedUvu },
    );
    bundler.onResolve({ filter: /^\.\.?\// }, ({ path, resolveDir }) => {
      const source = relative(root, resolve(resolveDir, path));
      if (!/^(lib|actors|dist)\b/.test(source)) return undefined;
      const built = source.startsWith("dist") ? source : join("dist", source.replace(/\.ts$/, ".js"));
      return { path: pathToFileURL(join(root, built)).href, external: true };
    });
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      // Each module goes on seeing its source's place.
      const own = { dirname: dirname(path), filename: path, url: pathToFileURL(path).href };
      const define = Object.entries(own).map(
        ([name, value]) => [`import.meta.${name}`, JSON.stringify(value)] as const,
      );
      const source = await readFile(path, "utf8");
      const options = {
        loader: "ts",
        sourcefile: path,
        sourcemap: "inline",
        define: Object.fromEntries(define),
      } as const;
      return { contents: (await transform(source, options)).code };
    });
  },
};

export async function compileSpecs(specs: readonly string[]): Promise<void> {
  await build({
    entryPoints: [...specs],
    outbase: "spec",
    outdir: COMPILED,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    treeShaking: false,
    packages: "external",
    platform: "node",
    format: "esm",
    sourcemap: true,
    sourcesContent: false,
    plugins: [asBuilt],
  });
}

export function compiledPath(spec: string): string {
  return resolve(COMPILED, relative("spec", spec).replace(/\.ts$/, ".mjs"));
}
