// A user's program on the built package, in a process of its own. It has `journal`, and `log` for a line of JSON.
import { spawn } from "node:child_process";
import { once } from "node:events";

const built = (path) => JSON.stringify(new URL(`../../dist/lib/${path}`, import.meta.url).href);

export const programOf = (source, where, logFile = "") => `
  import { appendFileSync } from "node:fs";
  import { setTimeout as sleep } from "node:timers/promises";
  import { range, step } from ${built("index.js")};
  import { openJournal } from ${built("journal/index.js")};
  const journal = openJournal(${JSON.stringify(where)});
  const log = (entry) => appendFileSync(${JSON.stringify(logFile)}, JSON.stringify(entry) + "\\n");
  ${source}`;

/** Settles once it has printed something, or has ended. */
export async function startProgram(...program) {
  const child = spawn(process.execPath, ["--input-type=module", "-e", programOf(...program)], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const end = () => child.kill("SIGKILL");
  process.once("exit", end);
  let output = "";
  child.stdout.on("data", (text) => (output += text));
  const ended = once(child, "close").then(() => (process.off("exit", end), output));
  await Promise.race([ended, once(child.stdout, "data")]);
  return { child, ended, kill: () => (end(), ended) };
}
