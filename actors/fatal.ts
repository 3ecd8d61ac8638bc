// Errors that are not an operator's own, such as a store's. Neither a retry nor a skip may swallow one.
import { type Awaitable, isPending } from "./awaitable.ts";

const marked = new WeakSet<object>();

export function fatal<T>(error: T): T {
  if (typeof error === "object" && error !== null) marked.add(error);
  return error;
}

/** Whatever this work throws or rejects with is fatal. */
export function fatally<T>(work: () => Awaitable<T>): Awaitable<T> {
  try {
    const result = work();
    return isPending(result)
      ? result.then(undefined, (error: unknown) => Promise.reject(fatal(error)))
      : result;
  } catch (error) {
    throw fatal(error);
  }
}

export function isFatal(error: unknown): boolean {
  return causesOf(error).some((cause) => marked.has(cause));
}

/** The error and what led to it, outermost first. */
export function causesOf(error: unknown): Record<string, unknown>[] {
  const causes = new Set<Record<string, unknown>>();
  let next = error as Record<string, unknown> | null;
  while (typeof next === "object" && next !== null && !causes.has(next)) {
    causes.add(next);
    next = next["cause"] as typeof next;
  }
  return [...causes];
}
