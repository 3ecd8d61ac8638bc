import { setImmediate as nextTurn } from "node:timers/promises";
import type { DataChunk, Result } from "@duckdb/node-bindings";
import type { Data, DataType, RecordBatch, Table } from "apache-arrow";
import { nameColumns } from "../../files/name-columns.ts";
import { inColumn } from "../../tables/column-error.ts";
import { sameType } from "../../tables/column-types.ts";
import { packBatches } from "../../tables/concat-batches.ts";
import { batchFromColumns, withColumns } from "../../tables/with-columns.ts";
import type { OperatorContext } from "../define-operator.ts";
import { duckdb } from "./duckdb.ts";
import { NO_COLUMN } from "./load-table.ts";
import { readVector } from "./read-vector.ts";
import { recast } from "./recast.ts";
import { sqlType } from "./sql-type.ts";

const CHUNKS_A_BATCH = 32;

/** At least one batch. */
export async function readResult(
  result: Result,
  inputs: Iterable<Table>,
  context: Pick<OperatorContext, "signal" | "warn">,
): Promise<RecordBatch[]> {
  const columns = Array.from({ length: duckdb.column_count(result) }, (_, at) => ({
    at,
    name: duckdb.column_name(result, at),
    type: duckdb.column_logical_type(result, at),
  })).filter(({ name }) => name !== NO_COLUMN);
  const names = nameColumns(
    columns.map(({ name }) => name),
    (message) => context.warn(`In the result, ${message}`),
  );
  function batchOf(chunk?: DataChunk): RecordBatch {
    const length = chunk ? duckdb.data_chunk_get_size(chunk) : 0;
    const cells = columns.map(({ at, name, type }) => {
      try {
        return readVector(chunk && duckdb.data_chunk_get_vector(chunk, at), type, length);
      } catch (error) {
        throw inColumn(name, error);
      }
    });
    return batchFromColumns(names, cells, length);
  }

  const count = duckdb.result_chunk_count(result);
  const batches = count === 0 ? [batchOf()] : [];
  for (let start = 0; start < count; start += CHUNKS_A_BATCH) {
    if (start > 0) await nextTurn(undefined, { signal: context.signal });
    const length = Math.min(CHUNKS_A_BATCH, count - start);
    batches.push(
      ...packBatches(Array.from({ length }, (_, i) => batchOf(duckdb.result_get_chunk(result, start + i)))),
    );
  }
  return withTypesOf(inputs, batches);
}

/** SQL has no time zones and fewer units. A column that kept its name and its SQL type gets them back, if it fits. */
function withTypesOf(inputs: Iterable<Table>, given: RecordBatch[]): RecordBatch[] {
  let batches = given;
  const fields = [...inputs].flatMap((table) => table.schema.fields);
  given[0]!.schema.fields.forEach(({ name, type }, c) => {
    const original = fields.find((field) => field.name === name)?.type as DataType | undefined;
    if (!original || sameType(original, type) || !sameType(sqlType(original), type)) return;
    const columns = batches.map(
      ({ data }) => sameType(data.children[c]!.type, type) && recast(data.children[c]!, original),
    );
    if (columns.every(Boolean))
      batches = batches.map((batch, b) => withColumns(batch, [name], [columns[b] as Data]));
  });
  return batches;
}
