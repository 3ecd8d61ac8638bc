// A process for each benchmark, so that none inherits another's heap or optimised code.
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Row, Settings } from "./row.ts";

/** No peer reports to anybody, or spends time on tracing. */
const offline = {
  LANGSMITH_TRACING: "false",
  LANGSMITH_TRACING_V2: "false",
  LANGCHAIN_TRACING: "",
  LANGCHAIN_TRACING_V2: "false",
  MASTRA_TELEMETRY_DISABLED: "1",
  OTEL_SDK_DISABLED: "true",
};

/** Undefined if the benchmark failed, which it has then explained on standard error. */
export async function measureApart(name: string, settings: Settings): Promise<readonly Row[] | undefined> {
  const child = fork(join(import.meta.dirname, "measure-here.ts"), [name, JSON.stringify(settings)], {
    execArgv: [...process.execArgv, "--expose-gc"],
    env: { ...process.env, ...offline },
  });
  let rows: readonly Row[] | undefined;
  child.on("message", (message) => (rows = message as Row[]));
  await once(child, "close");
  return child.exitCode === 0 ? rows : undefined;
}
