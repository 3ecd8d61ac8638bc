import { setImmediate as nextTurn } from "node:timers/promises";
import type { Connection } from "@duckdb/node-bindings";
import type { DataType, Field, Table } from "apache-arrow";
import { cellBytes } from "../../tables/batch-size.ts";
import { claimMemory } from "../../tables/claim-memory.ts";
import { inColumn } from "../../tables/column-error.ts";
import { fieldNames, NULL } from "../../tables/column-types.ts";
import { concatBatches } from "../../tables/concat-batches.ts";
import { buildBatches } from "../../tables/in-batches.ts";
import { nullColumn } from "../../tables/null-column.ts";
import { duckdb } from "./duckdb.ts";
import { inSqlType } from "./recast.ts";
import { checkNames, quoted, sqlType, typeText } from "./sql-type.ts";
import { writeVector } from "./write-vector.ts";

/** A table needs a column, so one that has none gets this. It is left out of results. */
export const NO_COLUMN = "(no columns)";
const CHUNKS_A_TURN = 32;

/** Makes a table of that name with these rows. */
export async function loadTable(
  connection: Connection,
  name: string,
  table: Table,
  signal: AbortSignal,
): Promise<void> {
  const fields: readonly Pick<Field<DataType>, "name" | "type">[] =
    table.numCols > 0 ? table.schema.fields : [{ name: NO_COLUMN, type: NULL }];
  checkNames(fieldNames(table.schema.fields), "column");
  const eachField = <T>(work: (c: number) => T): T[] =>
    fields.map((field, c) => {
      try {
        return work(c);
      } catch (error) {
        throw inColumn(field.name, error);
      }
    });
  const columns = eachField((c) => `${quoted(fields[c]!.name)} ${typeText(sqlType(fields[c]!.type))}`);
  await duckdb.query(connection, `CREATE TABLE ${name} (${columns.join(", ")})`);
  const appender = duckdb.appender_create(connection, null, name);
  try {
    const chunk = duckdb.create_data_chunk(eachField((c) => duckdb.appender_column_type(appender, c)));
    // Whole chunks, wherever the batches end: DuckDB plans by a sample of each, and a plan decides the order of rows.
    const size = duckdb.vector_size();
    for (let start = 0; start < table.numRows; start += size) {
      const end = Math.min(start + size, table.numRows);
      for (const { data } of buildBatches(start, end, (from, to) =>
        concatBatches(table.slice(from, to).batches),
      )) {
        claimMemory(cellBytes(data, 0, data.length));
        duckdb.data_chunk_reset(chunk);
        duckdb.data_chunk_set_size(chunk, data.length);
        eachField((c) =>
          writeVector(
            duckdb.data_chunk_get_vector(chunk, c),
            inSqlType(data.children[c] ?? nullColumn(NULL, data.length)),
          ),
        );
        duckdb.append_data_chunk(appender, chunk);
      }
      if (end % (CHUNKS_A_TURN * size) === 0) await nextTurn(undefined, { signal });
    }
  } finally {
    duckdb.appender_close_sync(appender);
  }
}
