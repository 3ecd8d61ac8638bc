import type { Checkpoint, Committer } from "../../actors/store.ts";
import type { Remote } from "../run/steering/remote.ts";
import type { Streams } from "../run/streams.ts";

/** Commits no iteration that a stream's reader has yet to take, since a resume would not give it again. */
export function commitOnceRead(
  committer: Committer,
  streams: Streams,
  remote: Remote,
  isCancelled: () => boolean,
): Committer {
  async function later(checkpoint: Checkpoint): Promise<void> {
    for (let unread = streams.unread(); unread; unread = streams.unread()) {
      // The reader may itself be waiting for the pause.
      if (remote.status !== "running") return;
      await new Promise<void>((resolve) => void unread.then((remote.onPausing = resolve)));
    }
    if (!isCancelled()) await committer.commit(checkpoint, false);
  }
  return {
    isDue: (position) => committer.isDue(position),
    commit: (checkpoint, mustLast) =>
      mustLast || !streams.unread() ? committer.commit(checkpoint, mustLast) : later(checkpoint),
  };
}
