import { Worker, type WorkerOptions } from "node:worker_threads";

/** Starts one of our own modules in a thread, from the built package or from a checkout's source. */
export function startWorker(module: URL, options: WorkerOptions = {}): Worker {
  // The process's own flags, such as --input-type or a loader, are not meant for this thread.
  const own = { ...options, execArgv: [] };
  if (!import.meta.url.endsWith(".ts")) return new Worker(module, own);
  // Node 20 does not carry tsx over into a thread.
  const [tsx, entry] = [import.meta.resolve("tsx/esm/api"), module.href.replace(/\.js$/, ".ts")];
  const code = `import(${JSON.stringify(tsx)}).then((tsx) => (tsx.register(), import(${JSON.stringify(entry)})))`;
  return new Worker(code, { ...own, eval: true });
}
