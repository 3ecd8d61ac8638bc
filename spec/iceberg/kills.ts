import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import * as assert from "uvu/assert";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { localFiles } from "../../lib/iceberg/files/local-files.ts";
import { icebergStore } from "../../lib/iceberg/index.ts";
import { run, type Workflow } from "../../lib/index.ts";
import { startDalsegno } from "../support/dalsegno.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { assertTidy, nested, plain } from "./workflows.ts";

const KILLS = 25;

/** Each kill starts a process, so two specs with a seed each share the 50, and stay well within the time limit. */
export async function killAndResume(seed: number): Promise<void> {
  const base = nested(5, 4);
  // It tells the test where it is, in a side branch that only the command's process makes heard.
  const code = "if (process.env.TELL) console.log('at', i, j); output = []";
  const workflow: Workflow = {
    ...base,
    operators: { ...base.operators, tell: { type: "script", input: "inner", code } },
  };
  const expected = plain(await run(workflow));
  const cwd = temporaryFolder({ "w.json": JSON.stringify(workflow) });
  const args = ["run", "w.json", "--json", "--commit-every", "0", "--store"];

  // Each process goes on from where the one before was killed, and a copy of what it left is run to the end.
  let [kills, stores] = [0, 0];
  for (const delay of fc.sample(fc.nat(60), { seed, numRuns: 4 * KILLS, unbiased: true })) {
    if (kills === KILLS) break;
    const { child, printed, finished } = startDalsegno([...args, `store-${stores}`], {
      cwd,
      env: { ...process.env, TELL: "1" },
    });
    await printed("\n").catch(() => {});
    await sleep(delay);
    child.kill("SIGKILL");
    const { signal, status, stdout, stderr } = await finished;
    if (signal !== "SIGKILL") assert.equal([status, status || JSON.parse(stdout)], [0, expected], stderr);
    if (stdout) {
      stores++;
      continue;
    }
    const copy = join(cwd, `copy-${++kills}`);
    cpSync(join(cwd, `store-${stores}`), copy, { recursive: true });
    assert.equal(plain(await run(workflow, { store: icebergStore(copy) })), expected, `kill ${kills}`);
    await assertTidy(localFiles(copy));
  }
  assert.is(kills, KILLS);
}
