// Rows are seen as they are sent or stored. Those that nothing reads are neither, and are seen here.
import type { RecordBatch } from "apache-arrow";
import type { Batches } from "../../../actors/operator.ts";
import type { Role } from "../../../actors/schedule.ts";
import { interceptRole, type Pass } from "../../run/intercept.ts";

export interface Tap {
  see?: (batch: RecordBatch) => void;
}

export function tapRole(role: Role, tap: Tap): Role {
  if (role.kind !== "operator") return role;
  const pass: Pass = (batches) => (tap.see ? tapBatches(batches, tap.see) : batches);
  return interceptRole(role, (_, work) => work(), pass);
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
