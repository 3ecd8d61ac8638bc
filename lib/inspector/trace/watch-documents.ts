import { andThen, isPending } from "../../../actors/awaitable.ts";
import type { StampedState } from "../../../actors/messages.ts";
import type { DocumentStore } from "../../../actors/store.ts";
import { interceptDocuments, type Perform, type StoreCall } from "../../run/intercept.ts";
import { describeStates } from "./describe-message.ts";
import type { MessageWatch } from "./message-watch.ts";
import { STORE } from "./records.ts";

/**
 * The documents as one actor sees them, with its writes recorded as they are asked for. What it reads from a
 * materialized link is recorded as the frames that a channel would have carried.
 */
export function watchDocuments(documents: DocumentStore, actor: string, watch: MessageWatch): DocumentStore {
  const perform: Perform<StoreCall> = ({ call: name, uri, batch, states = [] }, work) => {
    if (name === "read" || name === "readWhole")
      watch.record(STORE, actor, { kind: "data", name: "read", uri });
    else if (states.length > 0) {
      watch.sawStates(actor, states);
      watch.record(actor, STORE, { kind: "store", name, uri, states: describeStates(states) });
    } else if (name === "create" || name === "append") {
      watch.record(actor, STORE, { kind: "store", name, uri, rows: batch?.numRows });
      watch.wrote(actor, uri, batch);
    }
    const answer = work();
    if (name !== "readState") return answer;
    // The answer itself is handed on: a promise made from it would settle later, and change the run's order.
    const noted = andThen(answer, (rows) => {
      watch.sawStates(actor, rows as StampedState[]);
      for (const row of rows as StampedState[]) {
        watch.record(STORE, actor, { kind: "state", name: "state", uri, states: describeStates([row]) });
      }
    });
    if (isPending(noted)) noted.then(undefined, () => {});
    return answer;
  };
  return interceptDocuments(documents, perform, (batches) => batches);
}
