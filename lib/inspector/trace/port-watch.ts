// Counts the rows that one worker emits, and keeps the first few as text.
import type { RecordBatch } from "apache-arrow";
import { cellReader } from "../../tables/cell-reader.ts";
import { describeType } from "../../tables/column-types.ts";
import { clip, describeValue } from "./describe-value.ts";
import type { Path, PortRecord } from "./records.ts";

const most = { rows: 10, columns: 24, characters: 80 };

type Preview = NonNullable<PortRecord["preview"]>;

export class PortWatch {
  readonly #actor: string;
  #hasGiven = false;
  #total = 0;
  #preview: Preview | undefined;

  constructor(actor: string) {
    this.#actor = actor;
  }

  /** Gives no record until the port has had rows. */
  reset(path: Path | undefined): PortRecord | undefined {
    if (!this.#hasGiven) return undefined;
    this.#total = 0;
    this.#preview = undefined;
    return { type: "port", actor: this.#actor, total: 0, path };
  }

  add(batch: RecordBatch, path: Path | undefined): PortRecord {
    this.#hasGiven = true;
    this.#total += batch.numRows;
    const record = { type: "port", actor: this.#actor, total: this.#total, path } as const;
    if (this.#preview?.rows.length === most.rows) return record;
    this.#preview = extend(this.#preview, batch);
    return { ...record, preview: this.#preview };
  }
}

/** Columns match by name, since a later batch may have others, or the same in another order. */
function extend(before: Preview | undefined, { schema, data, numRows }: RecordBatch): Preview {
  const columns = [...(before?.columns ?? [])];
  const rows = (before?.rows ?? []).map((row) => [...row]);
  const added = Array.from(
    { length: Math.min(numRows, most.rows - rows.length) },
    (): Preview["rows"][0] => [],
  );
  let moreColumns = 0;
  for (const [index, field] of schema.fields.entries()) {
    const column = { name: field.name, type: describeType(field.type) };
    let at = columns.findIndex(({ name }) => name === field.name);
    if (at < 0 && columns.length < most.columns) at = columns.length;
    const cells = data.children[index];
    if (at < 0 || !cells) {
      moreColumns += 1;
      continue;
    }
    columns[at] = column;
    const read = cellReader(cells);
    for (const [position, row] of added.entries()) row[at] = describeCell(read(position));
  }
  return {
    columns,
    moreColumns: Math.max(moreColumns, before?.moreColumns ?? 0),
    rows: [...rows, ...added].map((row) => columns.map((_, at) => row[at] ?? null)),
  };
}

function describeCell(cell: unknown): string | null {
  if (cell === null) return null;
  return typeof cell === "string" ? clip(cell, most.characters) : describeValue(cell, most.characters);
}
