import { type Dispatch, type StateUpdater, useLayoutEffect, useState } from "preact/hooks";

/** State that outlasts a reload. By default it is of this tab and this run, whose token is the page's query. */
export function useKept<T>(name: string, initial: T, isForGood = false): [T, Dispatch<StateUpdater<T>>] {
  const key = isForGood ? name : name + location.search;
  const storage = (): Storage => (isForGood ? localStorage : sessionStorage);
  const [value, setValue] = useState(() => {
    const kept = unlessForbidden(() => storage().getItem(key));
    return kept ? (JSON.parse(kept) as { value: T }).value : initial;
  });
  useLayoutEffect(() => {
    unlessForbidden(() => storage().setItem(key, JSON.stringify({ value })));
  }, [value]);
  return [value, setValue];
}

/** A browser may be set to allow no storage. */
function unlessForbidden<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
