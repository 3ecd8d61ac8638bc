import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import type { StampedState } from "../../actors/messages.ts";
import type { DocumentStore } from "../../actors/store.ts";
import { interceptDocuments, type StoreCall } from "../run/intercept.ts";
import type { World } from "./world.ts";

/** The store as one actor sees it. A delayed call has no effect until its turn comes. */
export function simulatedDocuments(
  world: World,
  documents: DocumentStore,
  actor: string,
  isClosed: () => boolean,
): DocumentStore {
  function maybeLater<T>(call: StoreCall, work: () => Awaitable<T>): Awaitable<T> {
    if (call.call === "release") {
      world.observe({ type: "storeAnswered", actor, asked: call, ...call });
      return work();
    }
    world.observe({ type: "storeCalled", actor, asked: call, ...call });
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
        world.observe({ type: "storeAnswered", actor, asked: call, ...call, ...read });
        return answer;
      },
    );
  }
  return interceptDocuments(documents, maybeLater, (batches) => world.tameBatches(actor, batches));
}
