let calls = 0;

/** For a hook that hangs on purpose. A simulation does not wait for it, as it would for any other promise. */
export function never(): Promise<never> {
  calls += 1;
  return new Promise(() => {});
}

/** Does the work, and tells whether it called `never`. */
export function noticingNever<T>(work: () => T): { value: T; hangs: boolean } {
  const before = calls;
  const value = work();
  return { value, hangs: calls > before };
}
