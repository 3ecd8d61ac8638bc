import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { test } from "uvu";
import * as assert from "uvu/assert";
import type { PythonOptions } from "../../../lib/snippets/python/options.ts";
import { SOURCES } from "../../../lib/snippets/python/sources.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { failure, Python } from "./harness.ts";

async function variables(source: string, options?: PythonOptions) {
  const python = await Python.open(options);
  try {
    return await python.variables(source);
  } finally {
    await python.close();
  }
}

/** A folder with the wheel of a distribution that has one module. */
async function wheelFolder(distribution: string, module: string, code: string): Promise<string> {
  const info = `${distribution}-1.0.dist-info`;
  const files = {
    [`${module}.py`]: code,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${distribution}\nVersion: 1.0\n`,
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    [`${info}/RECORD`]: `${module}.py,,\n`,
  };
  const { wheel } = await variables(`
    import io, zipfile
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
      for name, text in ${JSON.stringify(files)}.items(): archive.writestr(name, text)
    wheel = buffer.getvalue()`);
  return temporaryFolder({ [`${distribution}-1.0-py3-none-any.whl`]: wheel as Uint8Array });
}

test("every module but CPython's entry point is listed for bundlers", () => {
  const modules = readdirSync(new URL(".", SOURCES.session)).filter((name) => name.endsWith(".py"));
  const listed = [...Object.keys(SOURCES), "child"].map((name) => `${name}.py`);
  assert.equal(listed.toSorted(), modules.toSorted());
});

test("a package is loaded from a folder of wheels, by its name or its file's", async () => {
  const wheels = await wheelFolder("tiny_tools", "tiny", "def twice(n): return 2 * n");
  for (const entry of ["Tiny-Tools", "tiny_tools-1.0-py3-none-any.whl"])
    assert.equal(await variables("import tiny\na = tiny.twice(2)", { packages: [entry], wheels }), { a: 4 });
});

test("a package that does not load or import is an error", async () => {
  const wheels = await wheelFolder("broken", "broken", "import absent_dependency");
  const problem = async (entry: string, folder = wheels) =>
    (await failure(() => variables("", { packages: [entry], wheels: folder }))).message;
  assert.match(await problem("pandas"), /could not load the package "pandas".*python\.wheels/s);
  assert.match(await problem("broken"), /"broken".*absent_dependency/);
  assert.match(await problem("folder/a.whl"), "is not the name of a package");
  assert.match(await problem("broken", join(wheels, "absent")), "there is no folder");
});

test("a snapshot is written once, used with fresh random numbers, and replaced when damaged", async () => {
  const cache = temporaryFolder();
  // Interpreters with different options are not shared, so each of these starts one.
  const boot = (folder: string) => {
    const usual = process.env;
    process.env = { ...usual, XDG_CACHE_HOME: folder };
    const drawn = variables("import random\nnumber = random.random()", { wheels: temporaryFolder() });
    process.env = usual;
    return drawn;
  };
  await boot(cache);
  const [name, ...others] = readdirSync(join(cache, "dalsegno"));
  const file = join(cache, "dalsegno", name!);
  const written = statSync(file).ino;
  assert.equal(others, []);
  assert.not.equal(await boot(cache), await boot(cache));
  assert.is(statSync(file).ino, written);

  const bytes = readFileSync(file);
  writeFileSync(file, bytes.fill(1, bytes.length >> 2, (bytes.length >> 2) + 8));
  // No folder can be made under a file, whoever runs the test.
  const [afterDamage, withoutCache] = await Promise.all([boot(cache), boot(file)]);
  assert.equal([typeof afterDamage.number, typeof withoutCache.number], ["number", "number"]);
  assert.is.not(statSync(file).ino, written);
});

test("a snapshot made in one time zone is not used in another", async () => {
  const { TZ, XDG_CACHE_HOME } = process.env;
  process.env["XDG_CACHE_HOME"] = temporaryFolder();
  const offsets = [];
  for (const zone of ["Asia/Tokyo", "America/Lima"]) {
    process.env["TZ"] = zone;
    offsets.push((await variables("import time\noffset = time.timezone // 3600")).offset);
  }
  for (const [name, value] of Object.entries({ TZ, XDG_CACHE_HOME })) {
    if (value === undefined) Reflect.deleteProperty(process.env, name);
    else process.env[name] = value;
  }
  assert.equal(offsets, [-9, 5]);
});

test("it reads, writes and imports in the working folder", async () => {
  const usual = process.cwd();
  const folder = temporaryFolder({ "months/1.csv": "a", "mine.py": "answer = 42", "shlex.py": "broken" });
  process.chdir(folder);
  try {
    const write = "with open('out.txt', 'w') as file: file.write('b')\ndel file";
    const source = `import glob, mine, shlex\nfound = [glob.glob('months/*.csv'), mine.answer]\n${write}`;
    assert.equal(await variables(source), { found: [["months/1.csv"], 42] });
    rmSync("out.txt");
    await variables(write);
    assert.is(readFileSync("out.txt", "utf8"), "b");
  } finally {
    process.chdir(usual);
  }
});

test("a host works inside a worker thread", async () => {
  const [tsx, harness] = [import.meta.resolve("tsx/esm/api"), new URL("harness.ts", import.meta.url)].map(
    (url) => JSON.stringify(url),
  );
  const code = `(async () => {
    (await import(${tsx})).register();
    const python = await (await import(${harness})).Python.open();
    require("node:worker_threads").parentPort.postMessage(await python.variables("a = 6 * 7"));
  })()`;
  const worker = new Worker(code, { eval: true, execArgv: [] });
  assert.equal(await Promise.all([once(worker, "message"), once(worker, "exit")]), [[{ a: 42 }], [0]]);
});

test.run();
