import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as assert from "uvu/assert";
import { check, run } from "../../../lib/index.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import {
  expression,
  failure,
  onBoth,
  onCpython,
  onPyodide,
  Python,
  statements,
  tableFrom,
  THREE,
  until,
} from "./harness.ts";

/** A Node process that has `python`, a host that is never closed. */
function program(options: object, code: string) {
  const harness = JSON.stringify(new URL("harness.ts", import.meta.url));
  const opening = `const python = await (await import(${harness})).Python.open(${JSON.stringify(options)});`;
  return spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", opening + code]);
}

for (const { test, options } of onBoth("interpreters")) {
  test("a warm interpreter serves the next run, which sees nothing of the last", async ({ python }) => {
    const draw = "import random\nnumber = random.random()";
    await python.enter(
      "import colorsys, random, sys\nsecret = 1\nrandom.seed(1)\nsetattr(sys, 'stdout', None)",
    );
    await python.close();
    // There may be a spare interpreter, which is lent first.
    const later = [await Python.open(options), await Python.open(options)];
    const source = `${draw}\nimport sys\nwarm = 'colorsys' in sys.modules\nleft = 'secret' in dir()\nprint(1)`;
    const seen = [];
    for (const next of later) {
      seen.push(await next.variables(source));
      assert.is(next.printed, "1\n");
      await next.close();
    }
    assert.ok(seen.some(({ warm }) => warm));
    assert.not(seen.some(({ left, number }) => left || number === 0.134_364_244_112_401_22));
  });

  test("no run finds a key that another left in an installed module", async ({ python }) => {
    await python.close();
    const code = (source: string, secret: boolean) => {
      const keys = { type: "script", input: "one", code: `import string\n${source}` };
      const operators = { one: { type: "values", rows: [{ n: 1 }] }, keys };
      const workflow = { parameters: { key: { type: "text", secret } }, operators } as const;
      return run(workflow, { python: options, parameters: { key: "dummy key" } });
    };
    const look = "output = {'found': hasattr(string, 'key')}";
    for (const [leave, secret] of [
      ["string.key = key", false],
      ["vars(string).update(key=key)", true],
    ] as const) {
      assert.is((await code(`${leave}\n${look}`, secret)).outputs["keys"]!.get(0)!["found"], true);
      assert.is((await code(look, false)).outputs["keys"]!.get(0)!["found"], false, leave);
    }
  });

  test("a run that closes standard output or changes folder spoils no other", async ({ python }) => {
    await python.close();
    const folders = [];
    for (const source of ["os.chdir('/')", "sys.stdout.close()", "", "", ""]) {
      const run = await Python.open(options);
      folders.push((await run.variables(`import os, sys\nprint(1)\nfolder = os.getcwd()\n${source}`)).folder);
      await run.close();
    }
    assert.is(new Set(folders).size, 1);
  });

  test("many runs at once each keep their own variables", async ({ python }) => {
    await python.close();
    const numbers = Array.from({ length: 20 }, (_, n) => n);
    const results = numbers.map(async (n) => {
      const run = await Python.open(options);
      const loop = await run.enter(`n = ${n}`);
      await sleep(1);
      const variables = await loop.read();
      await run.close();
      return variables.n;
    });
    assert.equal(await Promise.all(results), numbers);
  });

  test("closing stops any snippet, and no other run", async ({ python }) => {
    const bystander = await python.enter("i = 1");
    const stubborn = "while True:\n  try:\n    while True: print('flood')\n  except BaseException: pass";
    for (const source of ["while True: pass", "import time; time.sleep(60)", stubborn]) {
      const stuck = await Python.open(options);
      const stopped = failure(() => stuck.enter(`print('started')\n${source}`));
      await until(() => stuck.printed !== "");
      await stuck.close();
      assert.is((await stopped).name, "AbortError");
      assert.is((await failure(() => stuck.enter("a = 1"))).name, "AbortError");
    }
    assert.equal({ ...(await bystander.read()) }, { i: 1 });
  });

  test("an interpreter that dies is an error, and the next run gets another", async ({ python }) => {
    assert.match(
      (await failure(() => python.enter("import os; os._exit(7)"))).message,
      "exited with status 7",
    );
    const next = await Python.open(options);
    assert.equal(await next.variables("a = 1"), { a: 1 });
    await next.close();
  });

  test("the process stays open for a call, and not for an idle interpreter", async () => {
    const child = program(
      options,
      "console.log((await python.variables('import time; time.sleep(0.2); a = 1')).a)",
    );
    let output = "";
    child.stdout.on("data", (text) => (output += text));
    assert.equal([(await once(child, "close"))[0], output], [0, "1\n"]);
  });

  test("iterations leave nothing behind", async ({ python }) => {
    const [output, update] = [expression("table.iloc[0]"), statements("i += 1")];
    const [column, code] = [
      expression("row.n + i", "columns.m", false),
      statements("output = side", "code", false),
    ];
    const count = statements("import gc, sys\ngc.collect()\nobjects = len(gc.get_objects())");
    const loop = await python.enter("i = 0");
    const scope = [{ namespace: loop }];
    const objectsAfter = async (iterations: number): Promise<number> => {
      for (let i = 0; i < iterations; i++) {
        const table = tableFrom([{ n: i }]);
        const inner = python.host.createNamespace(table, scope);
        await python.host.map([column], (await inner.output(output))[0]!, scope);
        await python.host.script(code, new Map(Object.entries({ table, side: THREE })), scope);
        await loop.advance({ update, condition: undefined, result: { name: "result", table } });
        inner.release();
      }
      await loop.initialize(count);
      return (await loop.read()).objects as number;
    };
    const warm = await objectsAfter(600);
    assert.ok((await objectsAfter(300)) - warm < 300);
  });

  test.run();
}

{
  const { test } = onPyodide("sending tables");

  test("a side input is sent once", async ({ python }) => {
    const loop = await python.enter("frames = []");
    const code = statements(
      "frames.append(side._frame)\noutput = {'sent': len(set(map(id, frames)))}",
      "code",
      false,
    );
    let sent;
    for (let n = 0; n < 3; n++) {
      const tables = new Map(Object.entries({ table: tableFrom([{ n }]), side: THREE }));
      sent = (await python.host.script(code, tables, [{ namespace: loop }]))[0]!.get(0)!.sent;
    }
    assert.is(sent, 1);
  });

  test.run();
}

const { test, options } = onCpython("the child");

test("writing to its descriptors cannot corrupt the channel", async ({ python }) => {
  const source =
    "import os, subprocess, sys\nos.write(1, b'\\0\\0\\0\\0raw')\nsubprocess.run([sys.executable, '-c', 'print(42)'])\na = 1";
  assert.equal(await python.variables(source), { a: 1 });
  await until(() => /raw42/.test(python.printed));
});

test("a missing interpreter is noticed even if no snippet is Python", async () => {
  const workflow = { operators: { numbers: { type: "range", count: 1 } } };
  const python = { executable: join(temporaryFolder(), "python") };
  for (const attempt of [run, check])
    assert.match((await failure(() => attempt(workflow, { python }))).message, "there is no such program");
  assert.is((await run(workflow, { python: options })).outputs["numbers"]?.numRows, 1);
});

test("a missing interpreter or package is named", async () => {
  const absent = join(temporaryFolder(), "python");
  const expected = [
    [{ executable: absent }, `Python (${absent}) could not start: there is no such program`],
    [{ executable: process.execPath }, "could not start: it exited with status"],
    [{ ...options, packages: ["no_such_package"] }, "cannot import no_such_package (ModuleNotFoundError"],
  ] as const;
  for (const [settings, message] of expected) {
    const python = await Python.open(settings);
    assert.match((await failure(() => python.host.compile([]))).message, message);
    await python.close();
  }
});

test("it dies with its parent, even in the middle of a snippet", async () => {
  const parent = program(
    options,
    `const { pid } = await python.variables("import os; pid = os.getpid()");
     void python.enter("print('started')\\nwhile True: pass");
     setInterval(() => python.printed && console.log(pid), 10);`,
  );
  const pid = Number.parseInt(String((await once(parent.stdout, "data"))[0]));
  parent.kill("SIGKILL");
  await until(() => !isRunning(pid));
});

/** A process that nobody has waited for is still listed, as a zombie. */
function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

test.run();
