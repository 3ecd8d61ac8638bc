const AT_ONCE = 8;

/** Works on a few items at a time. After a failure it begins no more, and rejects once none is under way. */
export async function eachOf<T>(items: readonly T[], work: (item: T) => Promise<unknown>): Promise<void> {
  const errors: unknown[] = [];
  let next = 0;
  async function take(): Promise<void> {
    while (next < items.length && errors.length === 0) {
      await work(items[next++]!).catch((error: unknown) => errors.push(error));
    }
  }
  await Promise.all(Array.from({ length: Math.min(AT_ONCE, items.length) }, take));
  if (errors.length > 0) throw errors[0];
}
