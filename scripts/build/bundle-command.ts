import { realpathSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { build, type CodeSplittingGroup, type Plugin } from "rolldown";
import { noticeBanner, writeNotices } from "./write-notices.ts";

/** What every run loads. The bundle runs only workflows that import nothing, so no second copy meets these. */
const BUNDLED = /^(xstate|rxjs|valibot|acorn|apache-arrow|flatbuffers|json-with-bigint|tslib)(\/|$)/;
/** Names stay, since errors and stack traces show them. */
const minify = { compress: false, mangle: false };
const isPackage = (specifier: string): boolean => /^[@\w]/.test(specifier) && !/^\w:[/\\]/.test(specifier);

/** Importing one of Node's modules also loads all that it would otherwise load on first use. */
const getBuiltIns: Plugin = {
  name: "get-built-ins",
  transform: (code) =>
    code.replaceAll(
      /^(?:import|(export)) (\{[^}]*\}) from ("node:[^"]+");/gm,
      (_, exported: string | undefined, names: string, id: string) =>
        `${exported ?? ""} const ${names.replaceAll(" as ", ": ")} = process.getBuiltinModule(${id});`,
    ),
};

/**
 * Node spends longer finding hundreds of modules than a small workflow takes to run, so the command's
 * thread gets them as a few files too. What loads lazily still does, but for what every run needs.
 */
export async function bundleCommand(staging: string): Promise<void> {
  const root = realpathSync(staging);
  const dir = join(root, "lib/cli/bundled");
  const thread = join(root, "lib/cli/command-thread.js");
  const everyRun = ["../index.js", "./open-workflow.js", "./report-run.js"];
  const adapt: Plugin = {
    name: "adapt",
    transform(code, path) {
      if (!path.startsWith(root)) return undefined;
      // Python source, pages and the programs of threads are found from the module that asks for them.
      const place = JSON.stringify(relative(dir, path).replaceAll(sep, "/"));
      const ahead = path === thread ? everyRun.map((module) => `import "${module}";\n`).join("") : "";
      return ahead + code.replaceAll("import.meta.url", `new URL(${place}, import.meta.url).href`);
    },
  };
  // The thread awaits its command at the top level, so nothing that the command loads may import the thread's file.
  const shared: CodeSplittingGroup = {
    name: "every-run",
    tags: ["$initial"],
    test: (path) => path !== thread,
  };
  const { output } = await build({
    input: thread,
    external: (specifier) => isPackage(specifier) && !BUNDLED.test(specifier),
    // Not "node", for which RxJS offers only CommonJS, from which nothing unused can be left out.
    platform: "neutral",
    resolve: {
      modules: ["node_modules", resolve("node_modules")],
      mainFields: ["module", "main"],
      conditionNames: ["module", "es2015", "import"],
    },
    preserveEntrySignatures: false,
    plugins: [getBuiltIns, adapt],
    output: { dir, banner: noticeBanner, minify, codeSplitting: { groups: [shared] } },
  });
  writeNotices(
    output.flatMap((file) => (file.type === "chunk" ? file.moduleIds : [])),
    dir,
  );
  await bundleMainThread(join(root, "lib/cli/bin.js"));
}

/** The main thread only reads the command line. What the commands import as they execute, it never does. */
async function bundleMainThread(bin: string): Promise<void> {
  const leaveLazy: Plugin = { name: "leave-lazy", resolveDynamicImport: () => false };
  await build({
    input: bin,
    external: isPackage,
    platform: "node",
    plugins: [getBuiltIns, leaveLazy],
    output: { file: bin, minify },
  });
}
