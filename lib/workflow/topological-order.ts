/** Each item after those it waits for. Items in a cycle, or after one, are left out. */
export function topologicalOrder<T>(items: readonly T[], waitsFor: (item: T) => Iterable<T>): T[] {
  const waiting = new Map<T, number>();
  const followers = new Map<T, T[]>(items.map((item) => [item, []]));
  for (const item of items) {
    const before = new Set(waitsFor(item));
    waiting.set(item, before.size);
    for (const other of before) followers.get(other)?.push(item);
  }
  const order = items.filter((item) => waiting.get(item) === 0);
  for (const item of order) {
    for (const follower of followers.get(item) ?? []) {
      const left = (waiting.get(follower) ?? 0) - 1;
      waiting.set(follower, left);
      if (left === 0) order.push(follower);
    }
  }
  return order;
}

/** One cycle among the items that `topologicalOrder` left out, in the direction of flow. */
export function findCycle<T>(leftOut: ReadonlySet<T>, waitsFor: (item: T) => Iterable<T>): T[] {
  const path = new Set<T>();
  let [item] = leftOut;
  while (item !== undefined && !path.has(item)) {
    path.add(item);
    item = [...waitsFor(item)].find((other) => leftOut.has(other));
  }
  const walked = [...path];
  return item === undefined ? [] : [item, ...walked.slice(walked.indexOf(item)).toReversed()];
}
