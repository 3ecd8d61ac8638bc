// Brings a file to disk within a second of each write. A thread does it, since a snippet may keep this one busy.
import { Worker } from "node:worker_threads";

const [ABSENT, CLEAN, DIRTY] = [0, 1, 2];

/** As text, so that a bundler has no second file to find. It ends after ten idle seconds. */
const program = `
  const { path, state } = require("node:worker_threads").workerData;
  const fs = require("node:fs");
  let idle = 0;
  const timer = setInterval(() => {
    if (Atomics.exchange(state, 0, ${CLEAN}) === ${DIRTY}) {
      idle = 0;
      if (!fs.existsSync(path)) return;
      const descriptor = fs.openSync(path, "r+");
      fs.fdatasyncSync(descriptor);
      fs.closeSync(descriptor);
    } else if (++idle > 20 && Atomics.compareExchange(state, 0, ${CLEAN}, ${ABSENT}) === ${CLEAN}) clearInterval(timer);
  }, 500);`;

/** Gives what to call after each write. That throws if an earlier write could not be brought to disk. */
export function syncSoon(path: string): () => void {
  const state = new Int32Array(new SharedArrayBuffer(4));
  let failure: Error | undefined;
  return () => {
    if (failure) throw failure;
    if (Atomics.exchange(state, 0, DIRTY) !== ABSENT) return;
    const thread = new Worker(program, { eval: true, execArgv: [], env: {}, workerData: { path, state } });
    thread.on("error", (error) => (failure = error)).unref();
  };
}
