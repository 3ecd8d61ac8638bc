import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatSpan } from "./wording.ts";

/** The time `until` a moment or `since` one, which ticks. */
export function Clock({ until, since = 0 }: { readonly until?: number; readonly since?: number }): VNode {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  return <time>{formatSpan(until === undefined ? Date.now() - since : until - Date.now())}</time>;
}
