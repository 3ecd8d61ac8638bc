import type { RecordBatch } from "apache-arrow";
import { isPending } from "./awaitable.ts";
import { fatal } from "./fatal.ts";
import type { DocumentStore } from "./store.ts";

/** The same store with its errors marked as fatal, for a worker whose other failures are retried or skipped. */
export function fatalStore(store: DocumentStore): DocumentStore {
  return {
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

function guard<T>(call: () => T): T {
  try {
    const result = call();
    // Heard before whoever awaits the result, and at no cost of a turn.
    if (isPending(result)) result.then(undefined, fatal);
    return result;
  } catch (error) {
    throw fatal(error);
  }
}

function guardEach(batches: AsyncIterable<RecordBatch>): AsyncIterable<RecordBatch> {
  return {
    [Symbol.asyncIterator]() {
      const iterator = batches[Symbol.asyncIterator]();
      return { next: () => guard(() => iterator.next()), return: iterator.return?.bind(iterator) };
    },
  };
}
