import type { RecordBatch } from "apache-arrow";
import { cellReader } from "../../tables/cell-reader.ts";
import { describeType, isJson } from "../../tables/column-types.ts";
import { blankSecrets } from "../../validation/blank.ts";
import { clip, describeValue } from "./describe-value.ts";
import type { Preview } from "./records.ts";

export const most = { rows: 10, columns: 24, characters: 80 };

export function describeBatches(batches: readonly RecordBatch[]): Preview {
  return batches.slice(0, most.rows).reduce(extendPreview, { columns: [], moreColumns: 0, rows: [] });
}

/** Of a list of objects. Their columns have no types. */
export function describeObjects(objects: readonly object[], room = most.characters): Preview {
  const first = objects.slice(0, most.rows);
  const names = [...new Set(first.flatMap((each) => Object.keys(each)))];
  const shown = names.slice(0, most.columns);
  return {
    columns: shown.map((name) => ({ name: clip(name, most.characters), type: "" })),
    moreColumns: names.length - shown.length,
    rows: first.map((each) =>
      shown.map((name) =>
        Object.hasOwn(each, name) ? describeCell(Reflect.get(each, name) ?? null, room) : "",
      ),
    ),
  };
}

/** Columns match by name, since a later batch may have others, or the same in another order. */
export function extendPreview(before: Preview | undefined, { schema, data, numRows }: RecordBatch): Preview {
  const columns = [...(before?.columns ?? [])];
  const rows = (before?.rows ?? []).map((row) => [...row]);
  const added = Array.from(
    { length: Math.min(numRows, most.rows - rows.length) },
    (): Preview["rows"][0] => [],
  );
  let moreColumns = 0;
  for (const [index, field] of schema.fields.entries()) {
    const column = { name: blankSecrets(field.name), type: blankSecrets(describeType(field.type)) };
    let at = columns.findIndex(({ name }) => name === column.name);
    if (at < 0 && columns.length < most.columns) at = columns.length;
    const cells = data.children[index];
    if (at < 0 || !cells) {
      moreColumns += 1;
      continue;
    }
    columns[at] = column;
    const read = cellReader(cells);
    const describe = isJson(field.type) ? describeJson : describeCell;
    for (const [position, row] of added.entries()) row[at] = describe(read(position));
  }
  return {
    columns,
    moreColumns: Math.max(moreColumns, before?.moreColumns ?? 0),
    rows: [...rows, ...added].map((row) => columns.map((_, at) => row[at] ?? null)),
  };
}

/** Text has its quotes, since the next cell may be a number. */
function describeJson(cell: unknown): string | null {
  return cell === null ? null : describeValue(cell, most.characters);
}

function describeCell(cell: unknown, room = most.characters): string | null {
  if (cell === null) return null;
  return typeof cell === "string" ? clip(cell, room) : describeValue(cell, room);
}
