// Lets an operator that tells 1 from 1.0, or text from `json`, see a stream's rows with the types that they end up with.
import { DataType, type Field, type RecordBatch } from "apache-arrow";
import { andThen } from "../../actors/awaitable.ts";
import { fatal } from "../../actors/fatal.ts";
import type { Batches, Operator, OperatorRun } from "../../actors/operator.ts";
import { bytesOf } from "../tables/batch-size.ts";
import { ColumnError } from "../tables/column-error.ts";
import { describeType, isJson } from "../tables/column-types.ts";
import { matchBatches } from "../tables/match-batches.ts";
import type { Widening } from "../workflow/plan/widening.ts";

const MOST_BYTES = 256 * 2 ** 20;

/** The batches of a finite stream wait for the last one, up to a limit. Should a type that was let through widen, it fails. */
export function settleTypes(operator: Operator, widening: Widening): Operator {
  return {
    open: (...given) => andThen(operator.open(...given), (run) => settled(run, widening)),
  };
}

function settled(run: OperatorRun, { isFinite, tells }: Widening): OperatorRun {
  let room = isFinite ? MOST_BYTES : 0;
  const held: RecordBatch[] = [];
  /** Where the operator has seen a type that it tells from a wider one. */
  const seen = new Map<string, DataType>();

  function give(batch: RecordBatch): ReturnType<OperatorRun["batch"]> {
    for (const { name, path, type } of batch.numRows > 0 ? leavesOf(batch.schema.fields) : []) {
      const earlier = seen.get(path);
      if (earlier && (DataType.isInt(earlier) ? DataType.isFloat(type) : isJson(type))) {
        const wider = isJson(type) ? "json" : "floats";
        const message =
          `Column ${JSON.stringify(name)} turns to ${wider}, but its earlier rows were taken as ${describeType(earlier)}; ` +
          `give it ${wider} from the first row, or run with "mode": "materialized"`;
        // Another mode would not fail, so no skip may make a result of it.
        throw fatal(new ColumnError(message, name));
      }
      if (tells(name, type)) seen.set(path, type);
    }
    return run.batch(batch, 0);
  }

  async function* giveEach(batches: readonly RecordBatch[]): AsyncGenerator<RecordBatch> {
    for (const batch of matchBatches(batches, "merge")) yield* await give(batch);
  }

  const release = (): Batches | PromiseLike<Batches> =>
    held.length > 1 ? giveEach(held.splice(0)) : held.length === 0 ? [] : give(held.pop()!);

  return {
    ...run,
    batch(batch) {
      held.push(batch);
      room -= bytesOf(batch);
      return room > 0 && leavesOf(batch.schema.fields).some(({ name, type }) => tells(name, type))
        ? []
        : release();
    },
    // Only pure operators come here, whose `finish` does nothing.
    finish: () => andThen(run.finish(), release),
  };
}

/** The types inside lists and structs too, each with its column's name. */
function leavesOf(fields: readonly Field[]): { name: string; path: string; type: DataType }[] {
  return fields.flatMap(({ name, type }: Field<DataType>) =>
    type.children?.length
      ? leavesOf(type.children).map((leaf) => ({ ...leaf, name, path: JSON.stringify(name) + leaf.path }))
      : { name, path: JSON.stringify(name), type },
  );
}
