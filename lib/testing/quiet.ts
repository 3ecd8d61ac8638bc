// Taken when the module loads, so that a test runner's fake timers leave them alone.
const afterMicrotasks = globalThis.process?.nextTick?.bind(globalThis.process);
const afterTimers = globalThis.setImmediate;

/** How long a simulation may keep the host's timers waiting. */
const BUDGET_MS = 20;
let deadline = 0;

/** Settles when every promise that can settle by itself has done so. */
export function quiet(): Promise<void> {
  return new Promise((resolve) => {
    if (!afterMicrotasks || !afterTimers) return afterMessage(resolve);
    if (performance.now() < deadline) return afterMicrotasks(resolve);
    afterTimers(() => {
      deadline = performance.now() + BUDGET_MS;
      resolve();
    });
  });
}

function afterMessage(callback: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.addEventListener("message", () => {
    port1.close();
    callback();
  });
  port1.start();
  port2.postMessage(undefined);
}
