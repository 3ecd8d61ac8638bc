export type { TemporalEvent } from "./client/events.ts";
export { run, start, type TemporalExecution } from "./client/execution.ts";
export type { TemporalOptions, TemporalRunOptions, TlsOptions, WorkerOptions } from "./options.ts";
export { startWorker, type TemporalWorker } from "./worker/start-worker.ts";
