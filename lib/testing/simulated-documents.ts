// The store as one actor sees it. A delayed call has no effect until its turn comes.
import type { RecordBatch } from "apache-arrow";
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import type { StampedState } from "../../actors/messages.ts";
import type { DocumentStore } from "../../actors/store.ts";
import type { StoreCall } from "./trace.ts";
import type { World } from "./world.ts";

export function simulatedDocuments(
  world: World,
  documents: DocumentStore,
  actor: string,
  isClosed: () => boolean,
): DocumentStore {
  function maybeLater<T>(call: StoreCall, work: () => Awaitable<T>): Awaitable<T> {
    world.observe({ type: "storeCalled", actor, ...call });
    const attempt = (): Awaitable<T> => {
      // Its caller has been stopped, and nobody hears of this.
      if (isClosed()) throw new Error("the store is closed");
      world.failIfArmed("storeError", `${call.call} of ${JSON.stringify(call.uri)}`);
      return work();
    };
    const { agenda, strategy } = world;
    const delayed = strategy.delays("store");
    return andThen(
      delayed ? agenda.later(actor, attempt) : agenda.tame(actor, attempt(), false),
      (answer) => {
        const read = call.call === "readState" && { states: answer as readonly StampedState[] };
        world.observe({ type: "storeAnswered", actor, ...call, ...read });
        return answer;
      },
    );
  }

  return {
    exists: (uri) => documents.exists(uri),
    create: (uri) => maybeLater({ call: "create", uri }, () => documents.create(uri)),
    append: (uri, batch) => maybeLater({ call: "append", uri }, () => documents.append(uri, batch)),
    readWhole: (uri) => maybeLater({ call: "readWhole", uri }, () => documents.readWhole(uri)),
    readState: (uri) => maybeLater({ call: "readState", uri }, () => documents.readState(uri)),
    writeState: (uri, states) =>
      maybeLater({ call: "writeState", uri, states }, () => documents.writeState(uri, states)),
    read(uri) {
      const opened = maybeLater({ call: "read", uri }, () => world.tameBatches(actor, documents.read(uri)));
      if (!("then" in opened)) return opened;
      return (async function* (): AsyncGenerator<RecordBatch> {
        yield* await opened;
      })();
    },
    release(uri) {
      world.observe({ type: "storeAnswered", actor, call: "release", uri });
      documents.release(uri);
    },
  };
}
