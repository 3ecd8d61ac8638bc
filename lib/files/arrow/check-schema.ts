import type { FlatTable } from "./flat-table.ts";

const UNION = 14;
const VERSION_5 = 4;
/** By their numbers in the format's Schema.fbs. */
const UNSUPPORTED: Record<number, string> = { 22: "run-end encoded", 25: "a list view", 26: "a list view" };

/** Throws for what the reader would misread or stumble over. */
export function checkSchema(schema: FlatTable, version: number): void {
  if (schema.short(0) !== 0) throw new Error("its byte order is big-endian, which is not supported.");
  // Fields may refer to one child many times over, and the reader would follow each.
  let left = schema.view.byteLength;
  const check = (field: FlatTable, column: string): void => {
    if (--left < 0) throw new RangeError("its fields repeat");
    const type = field.byte(2);
    const kind =
      type === UNION && version < VERSION_5 ? "a union as Arrow wrote it before 1.0" : UNSUPPORTED[type];
    if (kind) throw new Error(`column ${JSON.stringify(column)} is ${kind}, which is not supported.`);
    checkNotes(field, 6);
    if (type === UNION) field.table(3).places(1, 4);
    for (const child of field.tables(5)) check(child, column);
  };
  checkNotes(schema, 2);
  for (const field of schema.tables(1)) check(field, field.text(0));
}

/** Custom metadata, which is a list of keys and values. */
export function checkNotes(owner: FlatTable, field: number): void {
  for (const note of owner.tables(field)) for (const side of [0, 1]) note.text(side);
}
