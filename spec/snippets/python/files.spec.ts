import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { failure, onEachInterpreter, Python, statements } from "./harness.ts";

const [pyodide, cpython] = onEachInterpreter("files and modules");

async function within<T>(
  options: object,
  directory: string,
  work: (python: Python) => Promise<T>,
): Promise<T> {
  const python = await Python.open(options, directory);
  return work(python).finally(() => python.close());
}

for (const { test, python: options } of [pyodide!, cpython!]) {
  test("modules come from the workflow's folder, and a warm interpreter sees an edit", async () => {
    const folder = temporaryFolder({ "prices.py": "rate = 1" });
    const rate = () => within(options, folder, (python) => python.variables("from prices import rate"));
    assert.equal(await rate(), { rate: 1 });
    writeFileSync(join(folder, "prices.py"), "rate = 2");
    assert.equal(await rate(), { rate: 2 });
  });

  test("an error names the last line of the user's modules", async () => {
    const folder = temporaryFolder({ "tools/read.py": "import json\ndef read(): json.loads('')" });
    const source = "from tools.read import read\nread()";
    const { message, line } = await failure(() => within(options, folder, (python) => python.enter(source)));
    assert.match(message, /^JSONDecodeError.*\(raised in tools\/read\.py, line 2\)$/);
    assert.is(line, 2);
  });

  test("the digests cover what is yet to be imported, and what only running shows", async () => {
    const files = {
      "pack/__init__.py": "",
      "pack/a.py": "def late():\n  from . import b",
      "pack/b.py": "import json, absent",
      "hidden.py": "x = 1",
      "unused.py": "",
    };
    const folder = temporaryFolder(files);
    await within(options, folder, async (python) => {
      await python.host.compile([statements("import csv\nfrom pack.a import late")]);
      const named = Object.keys(await python.host.moduleDigests!());
      assert.equal(named.toSorted(), ["pack/__init__.py", "pack/a.py", "pack/b.py"]);
      await python.enter("__import__('hid' + 'den')");
      writeFileSync(join(folder, "hidden.py"), "x = 2");
      const digest = createHash("sha256").update(files["hidden.py"]).digest("hex");
      assert.is((await python.host.moduleDigests!())["hidden.py"], digest);
    });
  });

  test("a run leaves nothing in the environment or the path", async () => {
    const source =
      "import os, sys\nleft = 'MARK' in os.environ or 'mark' in sys.path\nos.environ['MARK'] = '1'\nsys.path.append('mark')";
    for (let run = 0; run < 3; run++)
      assert.equal(await within(options, ".", (python) => python.variables(source)), { left: false });
  });
}

pyodide!.test(
  "a file outside its folders cannot be written, and scratch files last for one run",
  async () => {
    const [folder, other] = [temporaryFolder(), temporaryFolder()];
    const write = (path: string) =>
      within({}, folder, (python) => python.enter(`open(${JSON.stringify(path)}, 'w').write('a')`));
    await write(join(folder, "out.txt"));
    assert.is(readFileSync(join(folder, "out.txt"), "utf8"), "a");
    for (const path of [`${other}.txt`, join(other, "out.txt"), "/out.txt", "/home/pyodide/out.txt"]) {
      assert.match((await failure(() => write(path))).message, `'${path}'. Pyodide has files only in`);
      assert.not(existsSync(path));
    }
    const source = "import os, tempfile\nleft = os.listdir(tempfile.gettempdir())\ntempfile.mkdtemp()";
    for (let run = 0; run < 2; run++)
      assert.equal(await within({}, folder, (python) => python.variables(source)), { left: [] });
  },
);

pyodide!.test.run();
cpython!.test.run();
