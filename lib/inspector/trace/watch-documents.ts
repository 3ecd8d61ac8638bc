import { andThen, isPending } from "../../../actors/awaitable.ts";
import type { DocumentStore } from "../../../actors/store.ts";
import { describeStates } from "./describe-message.ts";
import { STORE } from "./format.ts";
import type { MessageWatch } from "./message-watch.ts";

/**
 * The documents as one actor sees them, with its writes recorded as they are asked for. What it reads from a
 * materialized link is recorded as the frames that a channel would have carried.
 */
export function watchDocuments(documents: DocumentStore, actor: string, watch: MessageWatch): DocumentStore {
  const noteRead = (uri: string): void => watch.record(STORE, actor, { kind: "data", name: "read", uri });
  return {
    exists: (uri) => documents.exists(uri),
    release: (uri) => documents.release(uri),
    create(uri) {
      watch.record(actor, STORE, { kind: "store", name: "create", uri });
      watch.created(actor, uri);
      return documents.create(uri);
    },
    append(uri, batch) {
      watch.record(actor, STORE, { kind: "store", name: "append", uri, rows: batch.numRows });
      watch.appended(actor, uri, batch);
      return documents.append(uri, batch);
    },
    writeState(uri, rows) {
      if (rows.length > 0) {
        watch.sawStates(actor, rows);
        watch.record(actor, STORE, { kind: "store", name: "writeState", uri, states: describeStates(rows) });
      }
      return documents.writeState(uri, rows);
    },
    read(uri) {
      noteRead(uri);
      return documents.read(uri);
    },
    readWhole(uri) {
      noteRead(uri);
      return documents.readWhole(uri);
    },
    readState(uri) {
      const answer = documents.readState(uri);
      // The answer itself is handed on: a promise made from it would settle later, and change the run's order.
      const noted = andThen(answer, (rows) => {
        watch.sawStates(actor, rows);
        for (const row of rows) {
          watch.record(STORE, actor, { kind: "state", name: "state", uri, states: describeStates([row]) });
        }
      });
      if (isPending(noted)) noted.then(undefined, () => {});
      return answer;
    },
  };
}
