// The examples of fitting into an application, as they come in the package, run in a project that has installed it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { Test } from "uvu";
import * as assert from "uvu/assert";

const root = join(import.meta.dirname, "../..");

export function testApplications(test: Test, cwd: string): void {
  const installed = join(cwd, "node_modules/dalsegno");
  const node = (...args: string[]) =>
    promisify(execFile)(process.execPath, args, { cwd }).then(
      (done) => ({ code: 0, ...done }),
      (failed) => failed,
    );

  test.before(() => {
    cpSync(join(installed, "docs/examples"), join(cwd, "examples"), { recursive: true });
    symlinkSync(join(root, "node_modules/tsx"), join(cwd, "node_modules/tsx"), "junction");
  });

  test("paging.ts follows the cursor past an empty page, until there is none", async () => {
    const { stdout, stderr } = await node("--import", "tsx", "examples/paging.ts");
    assert.equal(
      JSON.parse(stdout || "null"),
      { pages: 3, rows: [{ order: 1 }, { order: 2 }, { order: 3 }] },
      stderr,
    );
  });

  test("stream-server.ts streams a loop's rows, and cancels it when the client leaves", async () => {
    const env = { ...process.env, PORT: "0" };
    const server = spawn(process.execPath, ["--import", "tsx", "examples/stream-server.ts"], { cwd, env });
    const log = createInterface(server.stdout)[Symbol.asyncIterator]();
    const logged = async () => (await log.next()).value;
    try {
      const address = await logged();
      const whole = await (await fetch(`${address}/?start=4`)).text();
      assert.equal([whole, await logged()], ['{"n":4,"next":2}\n{"n":2,"next":1}\n', "4: done"]);

      const endless = (await fetch(`${address}/?start=-1`)).body!.getReader();
      assert.match(Buffer.from((await endless.read()).value).toString(), /^\{"n":-1,"next":-2\}\n/);
      await endless.cancel();
      assert.is(await logged(), "-1: The run was cancelled");

      const refused = await fetch(`${address}/?start=1.5`);
      assert.equal(
        [refused.status, await refused.text()],
        [400, 'parameter "start": expected an integer but received a number (1.5)\n'],
      );
    } finally {
      server.kill();
      await once(server, "close");
    }
  });
}
