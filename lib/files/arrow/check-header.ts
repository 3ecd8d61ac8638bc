// Arrow's JavaScript reader ignores a file's byte order, and stumbles over what it lacks. So look first.
import { viewOf } from "../../tables/column-layout.ts";
import type { ByteSource } from "../byte-source.ts";
import { FlatTable } from "./flat-table.ts";

const MAGIC = "ARROW1";
const MARKER = "\xff\xff\xff\xff";
const SCHEMA_MESSAGE = 1;
const UNION = 14;
const VERSION_5 = 4;
/** By their numbers in the format's Schema.fbs. */
const UNSUPPORTED: Record<number, string> = { 22: "run-end encoded", 25: "a list view", 26: "a list view" };

/** Throws unless the bytes are a whole Arrow file or stream that can be read right. */
export async function checkHeader(source: ByteSource): Promise<void> {
  const { byteLength } = source;
  const head = await source.read(0, 8);
  const start = String.fromCharCode(...head);
  const end = String.fromCharCode(...(await source.read(Math.max(0, byteLength - 8), byteLength)));
  if (start.startsWith("FEA1"))
    throw new Error("it is a Feather 1 file, which is not supported: save it as Feather 2.");
  // Arrow's reader takes a file that is cut off between two batches for a whole one.
  const cutOff = new Error("it is cut off: the end of an Arrow file is missing.");
  if (start.startsWith(MAGIC)) {
    if (byteLength < 18 || !end.endsWith(MAGIC)) throw cutOff;
    const last = byteLength - 10;
    const size = viewOf(await source.read(last, last + 4)).getUint32(0, true);
    const footer = FlatTable.root(await source.read(Math.max(0, last - size), last));
    return checkSchema(footer.table(1), footer.short(0));
  }
  // Before version 0.15, a stream had no marker before each message's size.
  const marker = start.startsWith(MARKER) ? MARKER : "";
  const size = byteLength < 12 ? Infinity : viewOf(head).getUint32(marker.length, true);
  const from = marker.length + 4;
  const message = from + size <= byteLength && schemaMessage(await source.read(from, from + size));
  if (!message && !marker) throw new Error("it is not an Arrow file.");
  if (!message || !end.endsWith(`${marker}\0\0\0\0`)) throw cutOff;
  checkSchema(message.table(2), message.short(0));
}

function schemaMessage(bytes: Uint8Array): FlatTable | undefined {
  try {
    const message = FlatTable.root(bytes);
    return message.byte(1) === SCHEMA_MESSAGE ? message : undefined;
  } catch {
    return undefined;
  }
}

function checkSchema(schema: FlatTable, version: number): void {
  if (schema.short(0) !== 0) throw new Error("its byte order is big-endian, which is not supported.");
  // Fields may refer to one child many times over, and the reader would follow each.
  let left = schema.view.byteLength;
  const check = (field: FlatTable, column: string): void => {
    if (--left < 0) throw new RangeError("its fields repeat");
    const type = field.byte(2);
    const kind =
      type === UNION && version < VERSION_5 ? "a union as Arrow wrote it before 1.0" : UNSUPPORTED[type];
    if (kind) throw new Error(`column ${JSON.stringify(column)} is ${kind}, which is not supported.`);
    for (const child of field.tables(5)) check(child, column);
  };
  for (const field of schema.tables(1)) check(field, field.text(0));
}
