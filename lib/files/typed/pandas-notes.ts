// Some of a DataFrame is only in the description that pandas leaves in a file's metadata.
import { type Data, type DataType, type RecordBatch, Type } from "apache-arrow";
import * as v from "valibot";
import { cellsOf } from "../../tables/cell-reader.ts";
import { dataOf, NO_NULLS } from "../../tables/column-layout.ts";
import { columnOf } from "../../tables/column-of.ts";
import { fieldNames, INT64, TEXT } from "../../tables/column-types.ts";
import { emptyBatch } from "../../tables/conform.ts";
import { columnNamed } from "../../tables/missing-column.ts";
import { batchFromColumns, withColumns } from "../../tables/with-columns.ts";
import type { Warn } from "../codec.ts";
import { periodText } from "./period-text.ts";
import type { TypedFile } from "./typed-file.ts";

/** pyarrow's name for an index without one. */
export const UNNAMED_INDEX = "__index_level_0__";

const whole = v.pipe(v.number(), v.safeInteger());
const range = v.object({ name: v.nullish(v.unknown()), start: whole, stop: whole, step: whole });
const description = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    index_columns: v.array(v.unknown()),
    columns: v.array(v.object({ field_name: v.optional(v.unknown()), numpy_type: v.optional(v.unknown()) })),
  }),
);

/** The file with its evenly spaced index as a first column, and its periods as text. */
export function withPandasNotes(file: TypedFile, keepsCount: boolean, warn: Warn): TypedFile {
  const { success, output: notes } = v.safeParse(description, file.pandas);
  if (!success) return file;
  const index = rangeIndex(file, notes.index_columns[0], keepsCount, warn);
  const periods = notes.columns.flatMap(({ field_name: name, numpy_type: type }) => {
    const frequency = /^period\[(.*)\]$/.exec(String(type))?.[1] ?? file.periods?.get(String(name));
    const field = frequency && file.schema.fields.find((candidate) => candidate.name === name);
    if (!field || (field.type as DataType).typeId !== Type.Int) return [];
    const text = periodText(frequency);
    if (!text) throw new Error(`"${field.name}" holds pandas periods of the unknown frequency ${frequency}.`);
    return [{ name: field.name, text }];
  });
  if (!index && periods.length === 0) return file;

  function restore(batch: RecordBatch, before: number): RecordBatch {
    const texts = periods.map(({ name, text }) => {
      const counts = cellsOf(columnNamed(batch, name)) as (number | bigint | null)[];
      return columnOf(
        counts.map((count) => (count === null ? null : text(BigInt(count)))),
        TEXT,
      );
    });
    const { schema, data, numRows } = withColumns(
      batch,
      periods.map(({ name }) => name),
      texts,
    );
    const first = index ? [index.cells(before, numRows)] : [];
    const names = [...(index ? [index.name] : []), ...fieldNames(schema.fields)];
    return batchFromColumns(names, [...first, ...data.children], numRows);
  }

  return {
    ...file,
    schema: restore(emptyBatch(file.schema), 0).schema,
    async *batches() {
      let before = 0;
      for await (const batch of file.batches()) {
        yield restore(batch, before);
        before += batch.numRows;
      }
    },
  };
}

/** An index that only counts the rows from 0 is left out, unless it has a name or `keepsCount` is set. */
function rangeIndex(
  file: TypedFile,
  noted: unknown,
  keepsCount: boolean,
  warn: Warn,
): { name: string; cells(before: number, length: number): Data } | undefined {
  if (!v.is(range, noted)) return undefined;
  const { name = null, start, stop, step } = noted;
  if (name === null && start === 0 && step === 1 && !keepsCount) return undefined;
  // A table that pyarrow has filtered or partitioned since keeps the old note, which no longer tells each row's place.
  if (Math.max(0, Math.ceil((stop - start) / step)) !== file.numRows) {
    if (name !== null) {
      warn(
        `its pandas index ${JSON.stringify(name)} is left out: the file holds only some of the rows, and not their labels. Write it with index=True.`,
      );
    }
    return undefined;
  }
  const taken = fieldNames(file.schema.fields);
  const given = typeof name === "string" ? name : JSON.stringify(name);
  return {
    name: name === null || taken.includes(given) ? UNNAMED_INDEX : given,
    cells(before, length) {
      const values = BigInt64Array.from({ length }, (_, row) => BigInt(start + (before + row) * step));
      return dataOf(INT64, length, NO_NULLS, { values });
    },
  };
}
