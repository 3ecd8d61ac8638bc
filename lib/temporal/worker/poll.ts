// Sets up Temporal's worker.
import { availableParallelism } from "node:os";
import { DefaultLogger, IllegalStateError, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { findServer, serverError, withoutStatus } from "../find-server.ts";
import { servedModules } from "../modules.ts";
import type { WorkerOptions } from "../options.ts";
import { ActivityThreads } from "./activity-threads.ts";
import { HEARTBEAT_MS, makeActivities } from "./make-activities.ts";
import { workflowBundle } from "./workflow-bundle.ts";

export async function poll(options: WorkerOptions) {
  const server = findServer(options);
  const { namespace, taskQueue } = server;
  const { slots = availableParallelism() } = options;
  const served = servedModules(options.modules ?? [], options.version);
  const jobs = options.journal?.shared;
  await jobs?.reach();
  installRuntime();
  const code = await workflowBundle();
  const connection = await NativeConnection.connect(server.connection).catch((error: unknown) => {
    throw serverError(server, "connect to", error);
  });
  const threads = new ActivityThreads();
  const close = (): Promise<unknown> => Promise.allSettled([threads.close(), connection.close()]);
  threads.warmUp();

  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue,
    workflowBundle: { code },
    activities: makeActivities({ ...options, threads, served, jobs }),
    maxConcurrentActivityTaskExecutions: slots,
    // A task that goes to an open poll of a frozen worker is lost until it times out, so few are kept open.
    maxConcurrentActivityTaskPolls: Math.min(slots, 2),
    maxConcurrentWorkflowTaskPolls: 2,
    stickyQueueScheduleToStartTimeout: "2s",
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
  }).catch(async (error: unknown) => {
    await close();
    throw serverError(server, "work for", error);
  });
  const stopped = worker.run().finally(close);
  return {
    address: server.connection.address,
    namespace,
    taskQueue,
    slots,
    stopped,
    stop(): Promise<void> {
      if (worker.getState() === "RUNNING") worker.shutdown();
      return stopped;
    },
  };
}

/** One that says only what is wrong, and leaves signals to the program. A runtime of the program's own stays. */
function installRuntime(): void {
  const logger = new DefaultLogger("WARN", ({ message, meta }) => {
    const cause: unknown = meta?.["error"];
    const reason =
      cause instanceof Error ? `: ${cause.message}` : typeof cause === "string" ? `: ${cause}` : "";
    process.stderr.write(`Temporal: ${withoutStatus(message + reason)}\n`);
  });
  const logging = { filter: { core: "WARN", other: "ERROR" }, forward: {} } as const;
  try {
    Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging } });
  } catch (error) {
    if (!(error instanceof IllegalStateError)) throw error;
  }
}
