// A loop whose iterations say which process began them, and one of which waits until it is let go.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { js } from "../support/report.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

export async function until<T>(find: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(25)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${String(find)}`);
}

export const rowLoop = (count: number, code: string, start: object = { concurrency: 2 }, end = {}) =>
  js({
    numbers: { type: "range", count },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, ...start },
    body: { type: "script", input: "start", code },
    end: { type: "loopEnd", input: "body", ...end },
  });

/** Code that waits until this condition holds. It may use `fs`. */
export const waitFor = (condition: string) =>
  `for (const fs = process.getBuiltinModule("fs"); !(${condition});) await new Promise((go) => setTimeout(go, 20));`;

/** Code that lets no worker go on before another has come, so that one cannot take all the work. */
export function meeting(): string {
  const folder = JSON.stringify(temporaryFolder());
  return `process.getBuiltinModule("fs").writeFileSync(${folder} + "/" + process.pid, "");
    ${waitFor(`fs.readdirSync(${folder}).length > 1`)}`;
}

export function probe(count: number, held: number, start?: object, end?: object) {
  const folder = temporaryFolder();
  const [log, gate, file] = ["log", "gate", "workflow.json"].map((name) => join(folder, name));
  // It blocks its thread, as a snippet that computes does.
  const code = `
    const fs = process.getBuiltinModule("fs");
    fs.appendFileSync(${JSON.stringify(log)}, i + " " + process.pid + "\\n");
    while (i === ${held} && !fs.existsSync(${JSON.stringify(gate)}))
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    output = { i, pid: process.pid };`;
  const workflow = rowLoop(count, code, start, end);
  writeFileSync(file, JSON.stringify(workflow));

  /** The process of each time that this iteration began. */
  function beginnings(iteration: number): number[] {
    const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [];
    return lines
      .map((line) => line.split(" ").map(Number))
      .flatMap(([i, pid]) => (i === iteration ? pid : []));
  }

  return {
    workflow,
    file,
    store: join(folder, "store"),
    beginnings,
    /** Waits for the held iteration to begin for the nth time, and gives its process. */
    holder: (nth = 1) => until(() => beginnings(held)[nth - 1]),
    release: () => writeFileSync(gate, ""),
    everyIteration: Array.from({ length: count }, (_, i) => i),
  };
}
