// No result depends on what a compiler or a bundler has made of a function's text.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { root } from "../../builder/type-check.ts";
import { userProject } from "../../examples/user-project.ts";

const program = `
import { range, values } from "dalsegno";
import { icebergStore } from "dalsegno/iceberg";

const reasonOf = (flow, options) => flow.run(options).then(() => "ran", (error) => error.reason);
const store = (name) => icebergStore(process.argv[2] + name, { commitEvery: 0 });

async function main() {
  const retried = await range(2)
    .map({ at: ({ row, attempt = 0 }) => { if (attempt <= 1) throw new Error("busy"); return attempt + row.n; } },
      { retry: { attempts: 2, delay: 0 } })
    .run();

  let aborted = false;
  const waits = ({ signal }) => new Promise(() => (signal ? (signal.onabort = () => (aborted = true)) : 0));
  const timedOut = (await reasonOf(range(1).filter(waits, { timeout: 20 }))).split(":")[0];

  const typed = await values([{ x: 0.5, day: "2026-03-04" }])
    .cast({ day: "date" })
    .map({ x: ({ row }) => row.x * 2, copy: ({ row }) => row.day ?? null, whole: async ({ row }) => row?.x * 2 })
    .run();
  const misspelt = await reasonOf(range(3).filter(({ row }) => row.n > 1 && row.nn));

  const counting = (initialization) => range(4).loop({
    each: { rows: 1 },
    initialization,
    body: (one) => one.map({ before: ({ row, seen }) => {
      if (row.n === 2 && process.argv[3] === "fail") throw new Error("stopped");
      return seen.join() + (row.n < 2 && process.argv[3] !== "fail" ? " again" : "");
    } }),
    update: ({ seen, i }) => ({ seen: [...seen, i] }),
  });
  const stored = await counting(() => ({ seen: [] })).run({ store: store("-a"), version: "1" })
    .then(({ rows }) => rows.map(({ before }) => before), (error) => error.reason);
  const closure = await reasonOf(counting(() => { const seen = []; return { seen, next() { return seen.push(0); } }; }),
    { store: store("-b" + process.pid) });

  const types = typed.table.schema.fields.map(({ type }) => String(type));
  console.log(JSON.stringify({ retried: retried.rows, timedOut, aborted, types, misspelt: /"nn"/.test(misspelt),
    closure: /"next" cannot be stored/.test(closure), stored }));
}
main();
`;

const expected = {
  retried: [
    { n: 0, at: 2 },
    { n: 1, at: 3 },
  ],
  timedOut: "TimeoutError",
  aborted: true,
  types: ["Float64", "Date32<DAY>", "Date32<DAY>", "Int32"],
  misspelt: true,
  closure: true,
};

test("plain Node, tsx, tsc and a minified bundle agree, and each resumes what another began", async () => {
  const cwd = userProject({ "plain.js": program, "typed.ts": program });
  const node = async (...given: string[]) =>
    (await promisify(execFile)(process.execPath, given, { cwd })).stdout;
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  await node(tsc, "typed.ts", "--noCheck", "--target", "es2017", "--module", "esnext", "--outDir", "old");
  await build({
    absWorkingDir: cwd,
    entryPoints: ["typed.ts"],
    outfile: "bundle.js",
    bundle: true,
    minify: true,
    platform: "node",
    format: "esm",
    external: ["dalsegno"],
  });
  const ways = [
    ["plain.js"],
    ["--import", import.meta.resolve("tsx"), "typed.ts"],
    ["old/typed.js"],
    ["bundle.js"],
  ];
  const check = async (way: string[], stored: unknown, ...given: string[]) =>
    assert.equal(JSON.parse(await node(...way, ...given)), { ...expected, stored }, way.join(" "));

  await Promise.all(
    ways.map(async (way, at) => {
      await check(way, "Error: stopped", `store${at}`, "fail");
      await check(ways.at(at - 1)!, ["", "0", "0,1", "0,1,2"], `store${at}`);
    }),
  );
});

test.run();
