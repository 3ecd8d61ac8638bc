// The transport of real runs: one flat loop, so that the stack never grows with the workflow.
import type { Delivery, Transport } from "./transport.ts";

/** How long the loop may keep the host's timers and I/O waiting. */
const BUDGET_MS = 8;

class Queue {
  #items: (Delivery | undefined)[] = [];
  #head = 0;
  #tail = 0;

  push(delivery: Delivery): void {
    this.#items[this.#tail++] = delivery;
  }

  shift(): Delivery | undefined {
    if (this.#head === this.#tail) return undefined;
    const delivery = this.#items[this.#head];
    this.#items[this.#head++] = undefined;
    if (this.#head === this.#tail) this.#head = this.#tail = 0;
    return delivery;
  }
}

export function queueTransport(): Transport {
  const queues = { control: new Queue(), data: new Queue() };
  let awake = false;
  // It spans sleeps too: promises that settle at once would otherwise starve the timers.
  let deadline = performance.now() + BUDGET_MS;

  function drain(): void {
    while (performance.now() < deadline) {
      const delivery = queues.control.shift() ?? queues.data.shift();
      if (!delivery) {
        awake = false;
        return;
      }
      delivery.deliver();
    }
    afterTimers(() => {
      deadline = performance.now() + BUDGET_MS;
      drain();
    });
  }

  return {
    send(delivery) {
      queues[delivery.route.kind].push(delivery);
      if (awake) return;
      awake = true;
      void Promise.resolve().then(drain);
    },
  };
}

function afterTimers(callback: () => void): void {
  if (typeof setImmediate === "function") {
    setImmediate(callback);
    return;
  }
  // Browsers delay a nested setTimeout by 4 ms, and a message by nothing.
  const { port1, port2 } = new MessageChannel();
  port1.addEventListener("message", () => {
    port1.close();
    callback();
  });
  port1.start();
  port2.postMessage(undefined);
}
