// Subscriptions and timers belong to the process, so no trace shows them.
import { Observable, type Subscription } from "rxjs";

const timers = () => process.getActiveResourcesInfo().filter((kind) => /Timeout|Immediate/.test(kind)).length;

let subscriptions: Subscription[] | undefined;

// Once for all: each change to a prototype throws compiled code away.
const subscribe = Object.getOwnPropertyDescriptor(Observable.prototype, "subscribe")!.value;
Observable.prototype.subscribe = function (this: Observable<unknown>, ...observer: unknown[]) {
  const subscription = subscribe.apply(this, observer);
  subscriptions?.push(subscription);
  return subscription;
};

/** Gives what the work gave, and what it left behind. Nothing else may be running meanwhile. */
export async function watchLeaks<T>(work: () => Promise<T>): Promise<{ value: T; leaks: string[] }> {
  subscriptions = [];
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
    subscriptions = undefined;
  }
}

async function settledTimers(): Promise<number> {
  await new Promise((resolve) => setImmediate(resolve));
  return timers();
}
