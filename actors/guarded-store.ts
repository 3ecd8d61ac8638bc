// The store of a worker whose failures can be retried or skipped.
import type { RecordBatch } from "apache-arrow";
import { isPending } from "./awaitable.ts";
import { fatal } from "./fatal.ts";
import type { DocumentStore } from "./store.ts";

export interface GuardedStore extends DocumentStore {
  /** The call under way. Left to itself, an abandoned attempt's write could land among the next one's rows. */
  readonly pending: PromiseLike<unknown> | undefined;
}

/** Marks the store's errors as fatal. */
export function guardedStore(store: DocumentStore): GuardedStore {
  let pending: PromiseLike<unknown> | undefined;

  function guard<T>(call: () => T): T {
    try {
      const result = call();
      // Heard before whoever awaits the result, and at no cost of a turn.
      if (isPending(result)) (pending = result).then(() => (pending = undefined), fatal);
      return result;
    } catch (error) {
      throw fatal(error);
    }
  }

  function guardEach(batches: AsyncIterable<RecordBatch>): AsyncIterable<RecordBatch> {
    const iterator = batches[Symbol.asyncIterator]();
    const guarded = { next: () => guard(() => iterator.next()), return: iterator.return?.bind(iterator) };
    return { [Symbol.asyncIterator]: () => guarded };
  }

  return {
    get pending() {
      return pending;
    },
    exists: (uri) => guard(() => store.exists(uri)),
    create: (uri) => guard(() => store.create(uri)),
    append: (uri, batch) => guard(() => store.append(uri, batch)),
    read(uri) {
      const batches = guard(() => store.read(uri));
      return Symbol.asyncIterator in batches ? guardEach(batches) : batches;
    },
    readWhole: (uri) => guard(() => store.readWhole(uri)),
    writeState: (uri, rows) => guard(() => store.writeState(uri, rows)),
    readState: (uri) => guard(() => store.readState(uri)),
    release: (uri) => guard(() => store.release(uri)),
  };
}
