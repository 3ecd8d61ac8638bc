import { test } from "uvu";
import * as assert from "uvu/assert";
import { startDalsegno } from "../support/dalsegno.ts";
import { rowLoop, workflowFile } from "./workflow-file.ts";

async function interrupt(file: string) {
  const { child, printed, finished } = startDalsegno(["run", file]);
  await printed("started");
  child.kill("SIGINT");
  return finished;
}

const endless = { update: "", condition: "true", maxIterations: null };

for (const [what, language, start, end] of [
  ["an endless loop", "javascript", { initialization: "console.log('started')", output: "null" }, endless],
  ["JavaScript that never returns", "javascript", { initialization: "console.log('started'); for (;;);" }],
  ["Python that never returns", "python", { initialization: "print('started')\nwhile True: pass" }],
  ["Python that sleeps", "python", { initialization: "import time\nprint('started')\ntime.sleep(6000)" }],
] as const) {
  test(`Ctrl-C stops ${what}, with status 130`, async () => {
    assert.equal(await interrupt(workflowFile(rowLoop(start, end), language)), {
      status: 130,
      signal: null,
      stdout: "",
      stderr: "started\ndalsegno: interrupted\n",
    });
  });
}

test("Ctrl-C ends the process even when a snippet is inside a system call", async () => {
  // The child reads the command's own standard input, and so ends with it.
  const initialization = `process.getBuiltinModule("node:child_process")
    .spawnSync("sh", ["-c", "echo started >&2; exec cat 2>&-"], { stdio: [0, "ignore", 2] })`;
  assert.is((await interrupt(workflowFile(rowLoop({ initialization })))).signal, "SIGINT");
});

test.run();
