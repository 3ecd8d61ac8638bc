// One Temporal server, one Postgres, and before each test two worker processes that serve the modules beside this.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { suite } from "uvu";
import { type Journal, openJournal } from "../../../lib/journal/index.ts";
import { start, type TemporalEvent } from "../../../lib/temporal/index.ts";
import { type Postgres, startPostgres } from "../../support/postgres.ts";
import { withPrograms } from "../../support/programs.ts";
import { startTemporal, type Temporal, type Worker } from "../../support/temporal.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

export const { test, paths } = withPrograms(suite("on Temporal"), ["temporal", "postgres"]);
/** Only the workers have it, in this variable. */
export const SECRET = { DALSEGNO_TEST_KEY: "key-of-the-workers" };
export const pathOf = (name: string) => join(import.meta.dirname, `../modules/${name}.mjs`);

export let temporal: Temporal;
export let postgres: Postgres;
export let journal: Journal;
export let journalUrl: string;
export let workers: Worker[] = [];

test.before(async () => {
  // A history that is not continued as new soon meets this server's limit.
  const limits = { "limit.historyCount.suggestContinueAsNew": 40, "limit.historyCount.error": 120 };
  [temporal, postgres] = await Promise.all([
    startTemporal(paths.temporal, limits, { isThrifty: true }),
    startPostgres(paths.postgres),
  ]);
  journal = openJournal((journalUrl = await postgres.newDatabase()));
});
test.before.each(replaceLostWorkers);
test.after(async () => {
  await journal.close();
  await Promise.all([temporal.stop(), postgres.stop()]);
});

export async function replaceLostWorkers(): Promise<void> {
  const flags = [...["features", "mixed", "counted"].map(pathOf), "--journal", journalUrl];
  workers = workers.filter(({ child }) => child.exitCode === null && child.signalCode === null);
  const missing = Array.from({ length: 2 - workers.length }, () => temporal.startWorker(flags, SECRET));
  workers.push(...(await Promise.all(missing)));
}

export const workerOf = (pid: number) => workers.find(({ child }) => child.pid === pid)!;
export const on = (options = {}) => ({ address: temporal.address, store: temporaryFolder(), ...options });

export async function load(name: string) {
  const module = pathToFileURL(pathOf(name));
  return { module, workflow: (await import(module.href)).default };
}

/** Starts a run, and keeps its events. */
export function begin({ workflow, store }, options = {}) {
  const execution = start(workflow, { address: temporal.address, store, ...options });
  const events: TemporalEvent[] = [];
  execution.events$.subscribe((event) => events.push(event));
  const notices = () => events.flatMap((event) => (event.type === "notice" ? event.about : []));
  return { ...execution, events, notices };
}

/** All that Temporal has of the runs on this store, with its payloads as text. */
export async function historiesOf(store: string): Promise<string> {
  let text = "";
  const add = (value: unknown): void => {
    if (typeof value === "string" || value instanceof Uint8Array) text += Buffer.from(value).toString();
    else if (typeof value === "object" && value !== null) Object.values(value).forEach(add);
  };
  for await (const { workflowId, runId, memo } of temporal.client.workflow.list()) {
    if (memo.store === store) add(await temporal.client.workflow.getHandle(workflowId, runId).fetchHistory());
  }
  return text;
}
