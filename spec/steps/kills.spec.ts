// Real processes, killed at random while their lanes call a service. DALSEGNO_KILLS sets how many.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { seededRandom } from "../../lib/testing/random.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const KILLS = Number(process.env.DALSEGNO_KILLS ?? 12);
const [LANES, TURNS, ROWS] = [8, 4, KILLS * 12];
const built = (path) => JSON.stringify(new URL(`../../dist/lib/${path}`, import.meta.url).href);

const program = `
  import { appendFileSync } from "node:fs";
  import { range, step } from ${built("index.js")};
  import { openJournal } from ${built("journal/index.js")};
  let left = Number(process.argv[2]);
  const note = (line) => {
    appendFileSync("log", line + "\\n");
    if (--left === 0) setTimeout(() => process.kill(process.pid, "SIGKILL"), Number(process.argv[3]));
  };
  const turn = step("turn", async (name, { key }) => {
    note("began " + name + " " + key);
    await new Promise((done) => setTimeout(done, Math.random() * 6));
    return name.length;
  });
  const { rows } = await range(${ROWS})
    .each(async ({ n }, { call }) => {
      for (let at = 0; at < ${TURNS}; at++) {
        await call(turn, n + "." + at);
        appendFileSync("log", "returned " + n + "." + at + "\\n");
      }
      return { done: true };
    }, { concurrency: ${LANES} })
    .run({ journal: openJournal("jobs.db"), job: "agents" });
  console.log(rows.length);
`;

test(`${KILLS} SIGKILLs repeat no call that had returned, and repeat the others under their keys`, async () => {
  const cwd = temporaryFolder({ "agents.mjs": program });
  const random = seededRandom(24, 0);
  async function run(...killAfter) {
    const child = spawn(process.execPath, ["agents.mjs", ...killAfter.map(String)], {
      cwd,
      stdio: ["ignore", "pipe", "inherit"],
    });
    const [output] = await Promise.all([child.stdout.toArray(), once(child, "close")]);
    return child.signalCode ?? output.join("").trim();
  }
  for (let kill = 0; kill < KILLS; kill++)
    assert.is(await run(1 + Math.floor(random() * 24), Math.floor(random() * 4)), "SIGKILL");
  assert.is(await run(0), String(ROWS));

  const [returned, keys] = [new Set(), new Map()];
  let repeats = 0;
  for (const line of readFileSync(join(cwd, "log"), "utf8").trim().split("\n")) {
    const [what, name, key] = line.split(" ");
    if (what === "returned") returned.add(name);
    else if (keys.has(name)) {
      repeats += 1;
      assert.equal([returned.has(name), key], [false, keys.get(name)], name);
    } else keys.set(name, key);
  }
  assert.is(returned.size, ROWS * TURNS);
  assert.ok(repeats > 0 && repeats <= KILLS * LANES, `${repeats} repeats`);
});

test.run();
