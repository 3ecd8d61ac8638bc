import type { Committer } from "../../actors/store.ts";
import type { Store } from "../run/storage/store.ts";
import type { World } from "./world.ts";

/** Takes a durable store's commits off the clock, and notes when the store is closed. */
export function simulatedStore(world: World, store: Store, onClose: () => void): Store {
  const simulated = (committer: Committer): Committer => ({
    isDue: () => world.commitIsDue(),
    commit(checkpoint, mustLast) {
      world.failIfArmed("storeError", "a commit");
      return world.agenda.tame("controller", committer.commit(checkpoint, mustLast), true);
    },
  });
  return {
    async open(run) {
      const open = await store.open(run);
      return {
        documents: open.documents,
        from: open.from,
        ...(open.commitEvery !== undefined && { commitEvery: open.commitEvery }),
        ...(open.watchInput && { watchInput: open.watchInput.bind(open) }),
        ...(open.committer && { committer: simulated(open.committer) }),
        ...(open.files && { files: open.files }),
        ...(open.keepQuestions && {
          keepQuestions: async () => world.agenda.tame("the caller", open.keepQuestions!(), true),
        }),
        stop: () => open.stop?.(),
        finish: () => open.finish(),
        close() {
          onClose();
          world.observe({ type: "storeClosed" });
          return open.close();
        },
      };
    },
  };
}
