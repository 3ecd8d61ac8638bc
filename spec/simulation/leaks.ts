// Subscriptions and timers belong to the process, so no trace shows them.
import { Observable, type Subscription } from "rxjs";

const timers = () => process.getActiveResourcesInfo().filter((kind) => /Timeout|Immediate/.test(kind)).length;

/** Gives what the work gave, and what it left behind. Nothing else may be running meanwhile. */
export async function watchLeaks<T>(work: () => Promise<T>): Promise<{ value: T; leaks: string[] }> {
  const original = Object.getOwnPropertyDescriptor(Observable.prototype, "subscribe")!;
  const subscriptions: Subscription[] = [];
  Observable.prototype.subscribe = function (this: Observable<unknown>, ...observer: unknown[]) {
    subscriptions.push(original.value.apply(this, observer));
    return subscriptions.at(-1)!;
  };
  try {
    const before = await settledTimers();
    const value = await work();
    const counts = {
      timers: (await settledTimers()) - before,
      subscriptions: subscriptions.filter(({ closed }) => !closed).length,
    };
    const leaks = Object.entries(counts).flatMap(([kind, count]) => (count > 0 ? `${count} ${kind}` : []));
    return { value, leaks };
  } finally {
    Object.defineProperty(Observable.prototype, "subscribe", original);
  }
}

async function settledTimers(): Promise<number> {
  await new Promise((resolve) => setImmediate(resolve));
  return timers();
}
