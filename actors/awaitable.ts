/** A value now or later. Work that is done at once never pays for a promise. */
export type Awaitable<T> = T | PromiseLike<T>;

export function isPending<T>(value: Awaitable<T>): value is PromiseLike<T> {
  return typeof (value as Partial<PromiseLike<T>> | null | undefined)?.then === "function";
}

/** `then`, but synchronous when the value is already there. */
export function andThen<T, U>(value: Awaitable<T>, next: (value: T) => Awaitable<U>): Awaitable<U> {
  return isPending(value) ? value.then(next) : next(value);
}

/** `map`, one item after another, and synchronous for as long as the results are. */
export function inTurn<T, U>(items: readonly T[], work: (item: T) => Awaitable<U>): Awaitable<U[]> {
  const results: U[] = [];
  const finishLater = async (pending: PromiseLike<U>): Promise<U[]> => {
    results.push(await pending);
    for (const item of items.slice(results.length)) results.push(await work(item));
    return results;
  };
  for (const item of items) {
    const result = work(item);
    if (isPending(result)) return finishLater(result);
    results.push(result);
  }
  return results;
}
