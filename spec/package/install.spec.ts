// Installs the package outside the checkout, as a user would, and uses all that it offers.
import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { testApplications } from "./applications.ts";

const root = join(import.meta.dirname, "../..");
const BUILD = [
  "@fontsource-variable/inter",
  "@types/node",
  "@valibot/to-json-schema",
  "elkjs",
  "esbuild",
  "preact",
  "rolldown",
  "tsx",
  "typescript",
];

async function sh(cwd: string, command: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(command, args, { cwd })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

/** The working tree without what is built or installed, whether it has been committed or not. */
function copyOfSources(): string {
  const copy = temporaryFolder();
  const left = new Set(["node_modules", "dist", "bench", "spec"]);
  for (const name of readdirSync(root)) {
    if (name === ".gitignore" || !(left.has(name) || name.startsWith("."))) {
      cpSync(join(root, name), join(copy, name), { recursive: true });
    }
  }
  return copy;
}

const origins = {
  async "npm pack"() {
    const folder = temporaryFolder();
    await sh(root, "npm", "pack", "--pack-destination", folder);
    return join(folder, readdirSync(folder)[0]!);
  },

  async "a git URL"() {
    const copy = copyOfSources();
    // npm installs all of these before it builds, and those that only tests use are most of a gigabyte.
    const manifest = JSON.parse(readFileSync(join(copy, "package.json"), "utf8"));
    manifest.devDependencies = Object.fromEntries(
      BUILD.map((name) => [name, manifest.devDependencies[name]]),
    );
    writeFileSync(join(copy, "package.json"), JSON.stringify(manifest));
    const settings = ["user.name=spec", "user.email=spec@example.invalid", "commit.gpgsign=false"];
    await sh(copy, "git", "init");
    await sh(copy, "git", "add", ".");
    await sh(copy, "git", ...settings.flatMap((each) => ["-c", each]), "commit", "--message=Sources");
    return `git+${pathToFileURL(copy).href}`;
  },
};

const workflow = JSON.stringify({
  operators: {
    numbers: { type: "range", count: 4 },
    start: { type: "loopStart", input: "numbers", initialization: "i = 0\ntotal = 0" },
    end: { type: "loopEnd", input: "start", update: "total += table.iloc[i]['n']\ni += 1" },
  },
});
const loop = { iterations: 4, variables: { i: 4, total: 6 } };

for (const [name, origin] of Object.entries(origins)) {
  const test = suite(`installed from ${name}`);
  const project = temporaryFolder({
    "package.json": `{ "type": "module", "private": true }`,
    "workflow.json": workflow,
    "library.js": `
      import { run } from "dalsegno";
      console.log(JSON.stringify(await run(${workflow})));`,
    "types.ts": `
      import { run } from "dalsegno";
      const result = await run(${workflow});
      export const rows: number | undefined = result.outputs.end?.numRows;
      // @ts-expect-error: a table is not text
      export const text: string | undefined = result.outputs.end;
      // @ts-expect-error: there is no such mode
      await run(${workflow}, { mode: "fast" });`,
  });

  let warnings = "";

  test.before(async () => {
    const words = ["install", "--prefer-offline", "--no-audit", "--no-fund", await origin()];
    ({ stderr: warnings } = await promisify(execFile)("npm", words, { cwd: project }));
  });

  test("npm warns of no script", () => assert.not.match(warnings, /install-scripts|prepare/, warnings));

  test("the library runs a Python loop", async () => {
    assert.equal(JSON.parse(await sh(project, process.execPath, "library.js")).loops.start, loop);
  });

  test("the command runs a Python loop", async () => {
    const command = join(project, "node_modules/.bin/dalsegno");
    assert.equal(JSON.parse(await sh(project, command, "run", "workflow.json", "--json")).loops.start, loop);
  });

  test("the declarations accept right use and refuse wrong use", async () => {
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
    assert.is(await sh(project, join(root, "node_modules/.bin/tsc"), ...flags, "types.ts"), "");
  });

  test("every path that package.json exports is there", async () => {
    const installed = join(project, "node_modules/dalsegno");
    const exported = (await sh(installed, "npm", "pkg", "get", "exports")).match(/(?<=: ")\.\/[^"]+/g) ?? [];
    assert.ok(exported.includes("./dist/lib/index.js"));
    assert.equal(
      exported.filter((path) => !existsSync(join(installed, path))),
      [],
    );
  });

  test("a program can be bundled for Node without the optional peers", async () => {
    const flags = ["--bundle", "--platform=node", "--format=esm", "--log-level=error"];
    await sh(project, join(root, "node_modules/.bin/esbuild"), ...flags, "--outfile=bundle.js", "library.js");
    assert.ok(readFileSync(join(project, "bundle.js"), "utf8").includes("function startActors("));
  });

  if (name === "npm pack") testApplications(test, project);

  test.run();
}
