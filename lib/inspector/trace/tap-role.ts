// Rows are seen as they are sent or stored. Those that nothing reads are neither, and are seen here.
import type { RecordBatch } from "apache-arrow";
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import type { Batches } from "../../../actors/operator.ts";
import type { Role } from "../../../actors/schedule.ts";

export interface Tap {
  /** While there is none, the operator's runs are left as they are. */
  see?: (batch: RecordBatch) => void;
}

export function tapRole(role: Role, tap: Tap): Role {
  if (role.kind !== "operator") return role;
  const { operator } = role;
  return {
    kind: "operator",
    operator: {
      open(state, dependees) {
        const { see } = tap;
        const opened = operator.open(state, dependees);
        if (!see) return opened;
        const tapped = (given: Awaitable<Batches>): Awaitable<Batches> =>
          andThen(given, (batches) => tapBatches(batches, see));
        return andThen(opened, (run) => ({
          state: run.state,
          batch: (batch, port) => tapped(run.batch(batch, port)),
          finish: () => tapped(run.finish()),
        }));
      },
    },
  };
}

/** Gives the same kind as it got, so that the worker waits and gives way at the same points. */
function tapBatches(batches: Batches, see: (batch: RecordBatch) => void): Batches {
  if (Array.isArray(batches)) {
    for (const batch of batches as RecordBatch[]) see(batch);
    return batches;
  }
  if (Symbol.iterator in batches) {
    return (function* () {
      for (const batch of batches) {
        see(batch);
        yield batch;
      }
    })();
  }
  return (async function* () {
    for await (const batch of batches) {
      see(batch);
      yield batch;
    }
  })();
}
