// What a hook hands on, in whichever form, as batches.
import { RecordBatch, type Schema, Table } from "apache-arrow";
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import type { Batches } from "../../actors/operator.ts";
import type { Emitted } from "../operators/define-operator.ts";
import { toBatches } from "../tables/to-batches.ts";

/** `done` is called once the last batch has been made. */
export function emittedBatches(
  emitted: Emitted,
  hint: Schema | undefined,
  done?: () => void,
): Awaitable<Batches> {
  return andThen<unknown, Batches>(emitted, (value) => {
    if (isAsyncIterable(value)) return pullAsync(value, hint, done);
    if (isSequence(value)) return pull(value, hint, done);
    const batches = toBatches(value, hint);
    done?.();
    return batches;
  });
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}

/** A generator, or a list of tables and batches. A list of rows is one batch, and no sequence. */
function isSequence(value: unknown): value is Iterable<unknown> {
  if (Array.isArray(value)) return value[0] instanceof RecordBatch || value[0] instanceof Table;
  return typeof (value as Partial<Iterator<unknown>> | null | undefined)?.next === "function";
}

function* pull(
  items: Iterable<unknown>,
  hint: Schema | undefined,
  done?: () => void,
): Generator<RecordBatch> {
  for (const item of items) yield* toBatches(item, hint);
  done?.();
}

async function* pullAsync(
  items: AsyncIterable<unknown>,
  hint: Schema | undefined,
  done?: () => void,
): AsyncGenerator<RecordBatch> {
  for await (const item of items) yield* toBatches(item, hint);
  done?.();
}
