import type { PythonOptions } from "./options.ts";
import { pool } from "./pool.ts";

export interface WarmOptions {
  /** How many to have, and to keep while they are idle. By default, one. */
  readonly count?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** The Python interpreters that the runs of this thread share. */
export const pythonInterpreters = {
  /** Those that are starting, at work or idle. */
  get count(): number {
    return pool.size;
  },

  /** Starts interpreters for runs with these `python` options, as far as the limit allows. */
  async warm(python: PythonOptions = {}, { count = 1, signal }: WarmOptions = {}): Promise<void> {
    if (!Number.isInteger(count) || count < 1) throw refusal("warm: count", count);
    const { launcherFor } = await import("./node/launcher.ts");
    signal?.throwIfAborted();
    await new Promise<void>((resolve, reject) => {
      const abort = (): void => reject(signal!.reason as Error);
      signal?.addEventListener("abort", abort);
      void pool
        .warm(launcherFor(python), count, signal)
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  },

  /** From now on there are at most this many, of all kinds together. A run that finds none waits its turn. */
  limit(most: number): void {
    if (most !== Infinity && (!Number.isInteger(most) || most < 1)) throw refusal("limit", most);
    pool.limit(most);
  },

  /** Ends those that there are, each as soon as no run needs it. A later run starts another. */
  close(): Promise<void> {
    return pool.close();
  },
};

function refusal(place: string, value: unknown): RangeError {
  return new RangeError(`pythonInterpreters.${place} must be a whole number from 1, but is ${String(value)}`);
}
