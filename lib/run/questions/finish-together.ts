// A worker whose rows wait for answers parks at its finish, and so has the operator's other workers abandoned. They
// must be through their own rows by then, or those would not ask, and their calls under way would be paid for again.
import { andThen } from "../../../actors/awaitable.ts";
import type { Operator } from "../../../actors/operator.ts";

/** Gives what wraps each of that many workers. */
export function finishTogether(count: number): (operator: Operator) => Operator {
  const arrived = new Map<Operator, () => void>();
  function arrive(operator: Operator): Promise<void> {
    return new Promise((resolve) => {
      if (arrived.set(operator, resolve).size < count) return;
      for (const release of arrived.values()) release();
      arrived.clear();
    });
  }
  return (operator) => ({
    open(state, dependees, attempt) {
      return andThen(operator.open(state, dependees, attempt), (run) => ({
        ...run,
        finish() {
          const waits = [{ reason: "workers", until: arrive(operator) }];
          const onFailed = (): void => void arrived.delete(operator);
          return attempt.errands
            .run({ gate: () => waits.pop(), attempt() {}, onFailed })
            .then(() => run.finish());
        },
      }));
    },
  });
}
