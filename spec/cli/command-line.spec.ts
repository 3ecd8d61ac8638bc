import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { commands } from "../../lib/cli/commands.ts";
import { parseCommandLine } from "../../lib/cli/parse-command-line.ts";
import { dalsegno } from "../support/dalsegno.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const read = (path: string) => readFileSync(join(import.meta.dirname, "../..", path), "utf8");

test("--version prints the package's version", async () => {
  const { status, stdout } = await dalsegno(["--version"]);
  assert.equal([status, stdout], [0, `${JSON.parse(read("package.json")).version}\n`]);
});

test("the help and the manual name every command and flag", async () => {
  const overview = await dalsegno(["--help"]);
  assert.equal([overview.status, overview.stderr], [0, ""]);
  for (const { name, flags } of commands) {
    const { stdout } = await dalsegno([name, "--help"]);
    for (const text of [overview.stdout, stdout, read("docs/options.md")]) {
      for (const word of [name, ...flags.map((flag) => `--${flag.name}`)]) assert.match(text, word);
    }
  }
});

test("--help loads no package, and a command for a module does", async () => {
  const cwd = temporaryFolder({
    "register.mjs": `import { register } from "node:module"; register("./hook.mjs", import.meta.url);`,
    "hook.mjs": `export function load(url, context, next) {
      if (url.includes("/node_modules/")) throw new Error("loaded a package");
      return next(url, context);
    }`,
  });
  const options = { cwd, env: { ...process.env, NODE_OPTIONS: "--import ./register.mjs" } };
  assert.is((await dalsegno(["--help"], options)).status, 0);
  assert.match((await dalsegno(["check", "a.mjs"], options)).stderr, "loaded a package");
});

test("flags go before or after the file, with a space or an equals sign", () => {
  const { args } = parseCommandLine(["run", "--json", "--package=a", "--package", "b", "--", "--odd.json"]);
  assert.is(args.operand, "--odd.json");
  assert.equal(Object.fromEntries(args.flags), { json: [], package: ["a", "b"] });
});

for (const [line, message] of Object.entries({
  "": "A command is missing",
  "a.json": "as in: dalsegno run a.json",
  "rnu a.json": 'Unknown command "rnu"; did you mean "run"?',
  "constructor a.json": 'Unknown command "constructor"; the choices are "run"',
  "--verison": 'did you mean "--version"?',
  "--json run a.json": "The command comes first",
  run: "FILE is missing",
  "run a.json b.json": '"b.json" is one argument too many',
  "run a.json --jsno": 'Unknown flag "--jsno"; did you mean "--json"?',
  "run a.json -json": 'Unknown flag "-json"; did you mean "--json"?',
  "run a.json --json=no": "--json takes no value",
  "run a.json --python": "--python needs a value",
  "run a.json --python --json": "--python needs a value",
  "run a.json --python a --python b": "--python is given twice",
  "run a.json --mode piplined": 'did you mean "pipelined"?',
})) {
  test(`"dalsegno ${line}" is refused`, () => {
    assert.throws(
      () => parseCommandLine(line.split(" ").filter(Boolean)),
      (error) => error.name === "UsageError" && error.message.includes(message),
    );
  });
}

test("a wrong command line exits with 2, and writes only to standard error", async () => {
  for (const [args, message] of [
    [["rnu"], "Unknown command"],
    [["run", "a.json", "--wheels", "."], "--wheels needs a --package"],
    [["run", "a.json", "--python", "python3", "--package", "six"], "--package is for Pyodide"],
  ] as const) {
    const { status, stdout, stderr } = await dalsegno(args);
    assert.equal([status, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});

test.run();
