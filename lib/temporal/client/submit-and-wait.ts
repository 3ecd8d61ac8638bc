// From an accepted workflow to its result: submits it, follows it, and cancels it when asked to.
import { once, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Connection, WorkflowFailedError, type WorkflowHandle } from "@temporalio/client";
import { openFiles } from "../../iceberg/files/open-files.ts";
import type { RunResult } from "../../run/run-result.ts";
import { takeEvents } from "../event-files.ts";
import { findServer, type Server, serverError } from "../find-server.ts";
import type { TemporalRunOptions } from "../options.ts";
import type { Accepted } from "./accept.ts";
import { ClientJob } from "./client-job.ts";
import type { TemporalEvent } from "./events.ts";
import { failureOf } from "./failure-of.ts";
import { readResult } from "./read-result.ts";
import { submit } from "./submit.ts";
import { watch } from "./watch.ts";

/** How long workers get to confirm a cancellation. There may be none to do so. */
const CANCEL_MS = 4000;

export async function submitAndWait(
  accepted: Accepted,
  options: TemporalRunOptions,
  { signal, cancel: onCancel }: { signal: AbortSignal; cancel: () => void },
  emit: (event: TemporalEvent) => void,
): Promise<RunResult> {
  const server = findServer(options);
  const files = await openFiles(options.store, options.s3);
  const connection = await connect(server, signal);
  const over = new AbortController();
  // The SDK leaves a listener on it for each long poll, about one a minute.
  setMaxListeners(0, over.signal);
  const job = new ClientJob(options, onCancel);
  try {
    const client = new Client({ connection, namespace: server.namespace });
    const { handle, attached, wasFinished } = await submit(
      { client, server, files, signal, job },
      accepted,
      options,
    );
    const { workflowId } = handle;
    emit({ type: "started", workflowId });
    if (attached) {
      const message = `attached to the run that is under way, as Temporal's workflow ${workflowId}`;
      emit({ type: "notice", about: "attached", message });
    }
    let telling = Promise.resolve();
    const tell = (): Promise<void> => (telling = telling.then(() => takeEvents(files, emit)).catch(() => {}));
    void watch(client, server, workflowId, over.signal, emit, tell);

    const ended = client.withAbortSignal(over.signal, () => handle.result());
    await Promise.race([ended, aborted(signal, over.signal)])
      .finally(tell)
      .catch(async (error: unknown) => {
        if (error instanceof WorkflowFailedError) throw await job.endWith(failureOf(error));
        throw serverError(server, "follow the run, which may go on, on", error);
      });
    if (signal.aborted) {
      await cancel(handle, ended).catch((error: unknown) => {
        throw serverError(server, "cancel the run on", error);
      });
      throw await job.endWith(signal.reason as Error);
    }
    if (wasFinished) options.onResume?.({ finished: true, iterations: [] });
    const result = await readResult(files, accepted.graph, options.outputBytes);
    for (const warning of result.warnings) emit({ type: "warning", ...warning });
    return result;
  } finally {
    over.abort();
    await Promise.all([connection.close(), job.leave()]);
  }
}

async function connect(server: Server, signal: AbortSignal): Promise<Connection> {
  signal.throwIfAborted();
  const connection = Connection.lazy(server.connection);
  const waiting = new AbortController();
  try {
    await Promise.race([connection.ensureConnected(), aborted(signal, waiting.signal)]);
    signal.throwIfAborted();
    return connection;
  } catch (error) {
    await connection.close();
    throw signal.aborted ? signal.reason : serverError(server, "connect to", error);
  } finally {
    waiting.abort();
  }
}

async function aborted(signal: AbortSignal, until: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort", { signal: until });
}

/** Ends by force a run that nobody cancels, or the same command would attach to it. */
async function cancel(handle: WorkflowHandle, ended: Promise<unknown>): Promise<void> {
  const stopped = Promise.allSettled([ended]);
  const hasStopped = (): Promise<unknown> => Promise.race([stopped, sleep(CANCEL_MS, false, { ref: false })]);
  try {
    await handle.cancel();
    if (!(await hasStopped())) await handle.terminate("cancelled by its client");
  } catch (error) {
    if ((error as Error).name !== "WorkflowNotFoundError") throw error;
  }
}
