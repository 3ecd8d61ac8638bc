// The examples of fitting into an application, as they come in the package, run in a project that has installed it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { Test } from "uvu";
import * as assert from "uvu/assert";

const root = join(import.meta.dirname, "../..");
const weather = join(root, "node_modules/vega-datasets/data/seattle-weather.csv");

export function testApplications(test: Test, cwd: string): void {
  const installed = join(cwd, "node_modules/dalsegno");
  const node = (...args: string[]) =>
    promisify(execFile)(process.execPath, args, { cwd }).then(
      (done) => ({ code: 0, ...done }),
      (failed) => failed,
    );
  const dalsegno = (...args: string[]) =>
    node(join(installed, "dist/lib/cli/bin.js"), "run", "--json", ...args);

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

  test("approval.ts waits with no process alive, and publishes the very text that was approved", async () => {
    const command = ["examples/approval.ts", "--journal", "approval.db"];
    const asked = await dalsegno(...command);
    assert.is(asked.code, 3, asked.stderr);
    const { questions } = JSON.parse(asked.stdout);
    assert.equal(questions[0].columns, { approved: "boolean" });
    assert.is(questions[0].rows[0].text.split(" ").length, 8);

    const answers = questions.flatMap(({ token }, at) => ["--answer", `${token}={"approved": ${at === 0}}`]);
    const answered = await dalsegno(...command, ...answers);
    assert.is(answered.code, 0, answered.stderr);
    const { published } = JSON.parse(answered.stdout).outputs;
    assert.equal(
      published.map(({ text }) => text),
      [questions[0].rows[0].text],
    );
  });

  test("backtest.ts scores the forecasts that its parameters ask for", async () => {
    const params = ["window=10", "alpha=1", "since=2015-06-01"].flatMap((each) => ["--param", each]);
    const { stdout, stderr } = await dalsegno(
      "examples/backtest.ts",
      "--input",
      `days=${weather}`,
      ...params,
    );
    const highs = readFileSync(weather, "utf8")
      .split("\n")
      .filter((line) => line >= "2015-06-01" && line < "3")
      .map((line) => Number(line.split(",")[2]));
    // With an alpha of 1, the forecast is the day before.
    const misses = highs.flatMap((high, day) =>
      day >= 9 && (day - 9) % 7 === 0 ? Math.abs(high - highs[day - 1]) : [],
    );
    const [{ forecasts, meanMiss }] = JSON.parse(stdout || assert.unreachable(stderr)).outputs.score;
    assert.is(forecasts, misses.length);
    assert.is(meanMiss.toFixed(9), (misses.reduce((a, b) => a + b) / misses.length).toFixed(9));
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
