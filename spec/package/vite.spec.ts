// The built package as a user's project sees it, bundled by Vite and served from localhost.
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { build, createLogger, preview, type PreviewServer } from "vite";
import { nested } from "../inspector/workflows.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { browserSuite } from "../support/chromium.ts";

const { test, open } = browserSuite("a page bundled with Vite");
const repository = join(import.meta.dirname, "../..");
const pyodideFiles = [
  "pyodide.mjs",
  "pyodide.asm.mjs",
  "pyodide.asm.wasm",
  "python_stdlib.zip",
  "pyodide-lock.json",
];
const warnings: string[] = [];
let server: PreviewServer;

test.before(async () => {
  const root = temporaryFolder({
    "index.html": `<link rel="icon" href="data:," /><script type="module" src="/main.js"></script>`,
    "main.js": `import { run } from "dalsegno";
      window.run = (workflow) =>
        run(workflow, { python: { pyodideUrl: "/pyodide/" } }).then(
          (result) => JSON.parse(JSON.stringify(result)),
          ({ name, message }) => ({ name, message }),
        );`,
  });
  mkdirSync(join(root, "node_modules"));
  symlinkSync(repository, join(root, "node_modules/dalsegno"), "junction");
  for (const name of pyodideFiles)
    cpSync(join(repository, "node_modules/pyodide", name), join(root, "public/pyodide", name));

  const customLogger = { ...createLogger("silent"), warn: (text: string) => void warnings.push(text) };
  await build({
    root,
    configFile: false,
    logLevel: "warn",
    customLogger,
    build: { minify: false, chunkSizeWarningLimit: Infinity, reportCompressedSize: false },
  });
  server = await preview({
    root,
    configFile: false,
    logLevel: "silent",
    preview: { host: "127.0.0.1", port: 0 },
  });
});
test.after(() => server.close());

async function inBrowser(workflow: unknown) {
  const page = await open(server.resolvedUrls!.local[0]);
  const requests: string[] = [];
  page.context().on("request", (request) => requests.push(request.url()));
  const result = await page.evaluate((given) => Reflect.get(window, "run")(given), workflow);
  return { result, loadedPyodide: requests.some((url) => url.includes("/pyodide/")) };
}

function assertThreeByThree({ outputs, loops }): void {
  assert.equal(
    outputs.outerEnd.map(({ product }) => product),
    [1, 2, 3, 2, 4, 6, 3, 6, 9],
  );
  assert.equal(loops, {
    outer: { iterations: 3, variables: { factor: 4 } },
    inner: { iterations: 9, variables: { i: 3 } },
  });
}

test("the main entry bundles without any of Node's modules", async () => {
  assert.equal(
    warnings.filter((warning) => warning.includes("externalized")),
    [],
  );
});

test("it runs the nested loop with JavaScript snippets, and never loads Pyodide", async () => {
  const { result, loadedPyodide } = await inBrowser(nested());
  assertThreeByThree(result);
  assert.is(loadedPyodide, false);
});

test("it runs the nested loop with Python snippets, on Pyodide from the same server", async () => {
  const workflow = JSON.parse(readFileSync(join(repository, "docs/examples/nested-loop.json"), "utf8"));
  const { result, loadedPyodide } = await inBrowser(workflow);
  assertThreeByThree(result);
  assert.is(loadedPyodide, true);
});

test("reading a file fails with the reason", async () => {
  const { result } = await inBrowser({ operators: { file: { type: "read", path: "rows.csv" } } });
  assert.match(result.message, /browser/);
});

test.run();
