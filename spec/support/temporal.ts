// A Temporal server of a spec's own, on loopback, and workers for it. Get its path from
// `withPrograms(suite, ["temporal"])`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Connection } from "@temporalio/client";
import { startDalsegno } from "./dalsegno.ts";
import { freePort } from "./free-port.ts";
import { temporaryFolder } from "./temporary-folder.ts";

export type Temporal = Awaited<ReturnType<typeof startTemporal>>;
export type Worker = ReturnType<typeof startDalsegno>;

/** Without this, the development server throttles activities. */
export const unthrottled = { "history.transferProcessorMaxPollRPS": 1000 };

/** Spares the server the work that it does on the side. */
const quiet = {
  "worker.enableScheduler": false,
  "worker.enableNamespaceBatcher": false,
  "worker.perNamespaceWorkerCount": 0,
  "worker.historyScannerEnabled": false,
  "worker.taskQueueScannerEnabled": false,
  "matching.numTaskqueueReadPartitions": 1,
  "matching.numTaskqueueWritePartitions": 1,
};

/** So that the SDK, here or in a child process, has nowhere else to look. */
export function forgetTemporalSettings(): void {
  for (const name of Object.keys(process.env)) if (name.startsWith("TEMPORAL_")) delete process.env[name];
  process.env.TEMPORAL_CONFIG_FILE = join(temporaryFolder(), "no-config");
}

/** `settings` are dynamic configuration values. `isThrifty` spends less processor time, as a benchmark must not. */
export async function startTemporal(
  program: string,
  settings: Record<string, number> = {},
  { isThrifty = false } = {},
) {
  const folder = temporaryFolder();
  forgetTemporalSettings();
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const values = Object.entries({
    "frontend.enableServerVersionCheck": false,
    ...(isThrifty && quiet),
    ...unthrottled,
    ...settings,
  }).flatMap(([key, value]) => ["--dynamic-config-value", `${key}=${value}`]);
  const listening = ["--headless", "--ip", "127.0.0.1", "--port", String(port)];
  const server = spawn(program, ["server", "start-dev", ...listening, "--log-level", "error", ...values], {
    env: {
      PATH: process.env.PATH,
      HOME: folder,
      TEMPORAL_VERSION_CHECK_DISABLED: "1",
      ...(isThrifty && { GOGC: "400", GOMAXPROCS: "1" }),
    },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const children = new Map([[server, once(server, "close") as Promise<unknown>]]);
  const kill = () => children.forEach((_, child) => child.kill("SIGKILL"));
  process.once("exit", kill);

  let connection: Connection | undefined;
  for (const deadline = Date.now() + 60_000; !connection; await sleep(100)) {
    const attempt = Connection.lazy({ address, interceptors: [] });
    try {
      await attempt.workflowService.describeNamespace({ namespace: "default" });
      connection = attempt;
    } catch (error) {
      await attempt.close();
      if (server.exitCode === null && Date.now() < deadline) continue;
      kill();
      throw new Error(`Temporal did not start:\n${log}`, { cause: error });
    }
  }

  /** The built command with `--temporal`. It does not outlive the server. */
  function command(words: readonly string[], env: NodeJS.ProcessEnv = {}): Worker {
    const started = startDalsegno([...words, "--temporal", address], { env: { ...process.env, ...env } });
    children.set(started.child, started.finished);
    return started;
  }

  return {
    address,
    client: new Client({ connection }),
    command,
    /** A worker process with one slot, once it polls. */
    async startWorker(flags: readonly string[] = [], env: NodeJS.ProcessEnv = {}): Promise<Worker> {
      const worker = command(["worker", "--slots", "1", ...flags], env);
      await worker.printed("polling");
      return worker;
    },
    async stop() {
      await connection.close();
      kill();
      await Promise.all(children.values());
    },
  };
}
