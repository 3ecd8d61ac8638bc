import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { temporaryFolder } from "../support/temporary-folder.ts";

const root = join(import.meta.dirname, "../..");
const prelude = `
  import { suite, test } from "uvu";
  import { withPrograms } from ${JSON.stringify(join(root, "spec/support/programs.ts"))};
  const pass = () => {};
`;
const passing = `test("one", pass); test("two", pass); test.run();`;

function runSpecs(specs: Record<string, string>, ...args: string[]) {
  const files = Object.entries(specs).map(([name, code]) => [`spec/${name}.spec.ts`, prelude + code]);
  const cwd = temporaryFolder({ "package.json": `{ "type": "module" }`, ...Object.fromEntries(files) });
  symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"));
  const { status, stdout } = spawnSync(
    process.execPath,
    ["--import", "tsx", join(root, "scripts/test.ts"), ...args],
    { cwd, encoding: "utf8", env: { ...process.env, PATH: cwd } },
  );
  return { status, stdout, last: stdout.trimEnd().split("\n").at(-1) };
}

test("the tests of the chosen files are added up, on the last line", () => {
  const { status, last } = runSpecs({ "a/x": passing, "b/x": passing, "b/y": "throw 1" }, "x.spec");
  assert.equal([status, last], [0, "4 passed, 0 failed"]);
});

test("finding no spec is a failure, and so is a filter that matches none", () => {
  const none = runSpecs({});
  assert.equal([none.status, none.last], [1, "0 passed, 1 failed"]);
  const unmatched = runSpecs({ a: passing }, "typo");
  assert.is(unmatched.status, 1);
  assert.match(unmatched.stdout, "no spec matches typo");
});

test("each way in which uvu would exit with 0 is a named failure", () => {
  const { status, stdout, last } = runSpecs({
    exits: `${passing} process.exit(0);`,
    waits: `await new Promise(() => {}); ${passing}`,
    forgets: `${passing} suite("second")("three", pass);`,
    empty: "",
    before: `test.before(() => { throw new Error("no server"); }); test("one", pass); test.run();`,
    only: `test.only("one", pass); test("two", pass); test.run();`,
    throws: `test("one", () => { throw new Error("wrong sum"); }); test.run();`,
  });
  assert.match(stdout, "exits.spec.ts: exited with 0 while being imported");
  assert.match(stdout, /waits.spec.ts: exited with \d+ while being imported/);
  assert.match(stdout, "forgets.spec.ts: second: three: never ran");
  assert.match(stdout, "empty.spec.ts: has no tests");
  assert.match(stdout, "before.spec.ts: before hook failed");
  assert.match(stdout, "no server");
  assert.match(stdout, "only.spec.ts: two: never ran");
  assert.match(stdout, /wrong sum[^]*spec.throws.spec.ts:5:/);
  assert.equal([status, last], [1, "3 passed, 8 failed"]);
});

test("a spec that a live timer keeps going is stopped, and told where it hung", () => {
  const timer = "setInterval(pass, 1000)";
  const { status, stdout } = runSpecs(
    {
      stuck: `test("one", () => new Promise(() => ${timer})); test.run();`,
      importing: `await new Promise(() => ${timer});`,
      leaks: `${timer}; ${passing}`,
    },
    "--timeout=6",
  );
  assert.match(stdout, "stuck.spec.ts: one: hung");
  assert.match(stdout, "importing.spec.ts: hung while being imported");
  assert.match(stdout, "leaks.spec.ts: hung after its tests");
  assert.is(status, 1);
});

test("a suite whose program is absent is listed as skipped, which --no-skips makes a failure", () => {
  const specs = {
    a: `const { test: stored } = withPrograms(suite("s3"), ["minio"]);
        stored.before(() => process.exit(1)); stored("one", pass); stored.run(); ${passing}`,
  };
  const lenient = runSpecs(specs);
  assert.match(lenient.stdout, "1 skipped:\n  spec/a.spec.ts: s3: one (needs minio on PATH)");
  assert.equal([lenient.status, lenient.last], [0, "2 passed, 0 failed"]);
  const strict = runSpecs(specs, "--no-skips");
  assert.equal([strict.status, strict.last], [1, "2 passed, 1 failed"]);
});

test.run();
