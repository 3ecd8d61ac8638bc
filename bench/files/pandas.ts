// One CPython for a whole benchmark, so that neither its start nor importing pandas is timed.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

export interface Pandas {
  /** Gives the value of a Python expression, by way of JSON. Names that `:=` binds stay. */
  evaluate(expression: string): Promise<unknown>;
  close(): void;
}

const server = `
import json, sys, pandas
for line in sys.stdin:
    print(json.dumps(eval(line), default=lambda _: None), flush=True)`;

export function startPandas(): Pandas {
  const child = spawn("python3", ["-c", server], { stdio: ["pipe", "pipe", "inherit"] });
  // The lines then end at once, and `evaluate` says what is missing.
  child.on("error", () => child.stdout.push(null));
  child.stdin.on("error", () => {});
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async evaluate(expression) {
      child.stdin.write(`${expression}\n`);
      const line = await lines.next();
      if (line.done) throw new Error("This benchmark needs python3 with pandas and pyarrow on PATH.");
      return JSON.parse(line.value) as unknown;
    },
    close: () => void child.stdin.end(),
  };
}
