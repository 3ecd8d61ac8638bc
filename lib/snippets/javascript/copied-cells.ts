// A map is read as an object, and a time or a duration as a count, so such a cell does not show its type. An object
// that a function gives back is known for the cell that it read. A number is not: it may only happen to be equal.
import { type Data, DataType, type RecordBatch } from "apache-arrow";
import { ColumnError } from "../../tables/column-error.ts";
import { columnOf } from "../../tables/column-of.ts";
import { isJson, sameType, typeKey } from "../../tables/column-types.ts";
import { matchBatches } from "../../tables/match-batches.ts";
import { batchFromColumns } from "../../tables/with-columns.ts";
import { isHidden } from "../copied-type.ts";

interface Watched {
  readonly name: string;
  readonly type: DataType;
  /** By row, those that were read. */
  readonly cells: unknown[];
}

export class CopiedCells {
  /** Undefined if nothing that a function copies from these rows could matter. */
  static of({ schema }: RecordBatch): CopiedCells | undefined {
    const hidden = schema.fields.filter(({ type }) => isHidden(type) && !isJson(type));
    return hidden.some(({ type }) => !isCount(type) || !sameType(type, hidden[0]!.type))
      ? new CopiedCells(hidden.map(({ name, type }) => ({ name, type, cells: [] })))
      : undefined;
  }

  private constructor(readonly watched: readonly Watched[]) {}

  readonly onRead = (row: number, name: string | symbol, cell: unknown): void => {
    for (const column of this.watched) if (column.name === name) column.cells[row] = cell;
  };

  /** The column of what the function gave for each row. `replaced` is the type of the one that had its name. */
  readonly columnOf = (values: readonly unknown[], replaced: DataType | undefined, name: string): Data => {
    const byType = new Map<DataType | undefined, unknown[]>();
    values.forEach((value, row) => {
      // Zero is the same in every unit.
      const sources = value ? this.watched.filter(({ cells }) => cells[row] === value) : [];
      if (sources.length > 0 && replaced && isCount(replaced)) refuseOtherUnit(sources, replaced);
      const type = (typeof value === "object" && sources[0]?.type) || replaced;
      if (value !== null && value !== undefined)
        (byType.get(type) ?? byType.set(type, []).get(type)!).push(value);
    });
    if (byType.size < 2) return columnOf(values, [...byType.keys()][0] ?? replaced);
    // Copies and other values are matched as if they had come in batches of their own, which they might have.
    const parts = Array.from(byType, ([type, cells]) =>
      batchFromColumns([name], [columnOf(cells, type)], cells.length),
    );
    return columnOf(values, matchBatches(parts, "strict")[0]!.schema.fields[0]!.type);
  };
}

function isCount(type: DataType): boolean {
  return DataType.isTime(type) || DataType.isDuration(type);
}

function refuseOtherUnit(sources: readonly Watched[], replaced: DataType): void {
  const [{ name, type }] = sources as [Watched];
  if (!isCount(type) || sources.some((source) => sameType(source.type, replaced))) return;
  throw new ColumnError(
    `it gives the count of ${JSON.stringify(name)}, a ${typeKey(type)}, to a column of another unit, ${typeKey(replaced)}; ` +
      `copy that column with "select", or with text`,
  );
}
