import { useEffect, useState } from "preact/hooks";

const REST_AFTER_FAILURE_MS = 1000;

export interface Polled<T> {
  readonly seen: T | undefined;
  /** Why the last request failed, if it did. */
  readonly problem: string | undefined;
}

/** Asks again and again, with a rest between, and at once when the question changes. */
export function usePolling<T>(
  question: unknown,
  restMs: number,
  ask: (signal: AbortSignal) => Promise<T>,
): Polled<T> {
  const [polled, setPolled] = useState<Polled<T>>({ seen: undefined, problem: undefined });
  useEffect(() => {
    const stop = new AbortController();
    async function keepAsking(): Promise<void> {
      while (!stop.signal.aborted) {
        const news = await ask(stop.signal).then(
          (seen) => ({ seen, problem: undefined }),
          (error: Error) => ({
            problem: error instanceof TypeError ? "The inspector's server does not answer." : error.message,
          }),
        );
        if (!stop.signal.aborted) setPolled((before) => ({ ...before, ...news }));
        await new Promise((resolve) => setTimeout(resolve, news.problem ? REST_AFTER_FAILURE_MS : restMs));
      }
    }
    void keepAsking();
    return () => stop.abort();
  }, [JSON.stringify(question)]);
  return polled;
}
