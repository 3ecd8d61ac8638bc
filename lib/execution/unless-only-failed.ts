import type { Committer } from "../../actors/store.ts";
import type { Assembly } from "../run/assembly.ts";

export function unlessOnlyFailed(committer: Committer, { loops }: Assembly): Committer {
  return {
    isDue: (position) => committer.isDue(position),
    commit: (checkpoint, mustLast) =>
      !mustLast && [...loops.values()].some((loop) => loop.hasOnlyFailed)
        ? undefined
        : committer.commit(checkpoint, mustLast),
  };
}
