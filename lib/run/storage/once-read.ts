import type { Remote } from "../steering/remote.ts";
import type { Streams } from "../streams.ts";
import type { StoredRun } from "./store.ts";

/** Lets no iteration be committed that a stream's reader has yet to take, since a resume would not give it again. */
export function onceRead(streams: Streams, remote: Remote, cancelled: AbortSignal): StoredRun["mayCommit"] {
  let wake: (() => void) | undefined;
  cancelled.addEventListener("abort", () => wake?.());
  return async (mustLast) => {
    // The reader may itself be waiting for the pause, or for the cancel.
    while (remote.status === "running" && !cancelled.aborted) {
      const unread = streams.unread();
      if (!unread) break;
      await new Promise<void>((resolve) => void unread.then((remote.onPausing = wake = resolve)));
    }
    if (mustLast) cancelled.throwIfAborted();
    // A run that parks or completes cannot wait for a reader that begins only after its result.
    return !cancelled.aborted && (!streams.isOwed || (mustLast && remote.status !== "paused"));
  };
}
