// Arrow's JavaScript reader trusts a file. It ignores the byte order, takes a wrong position for the end, and
// follows wrong counts for minutes on end. So every message's header is looked at first.
import { viewOf } from "../../tables/column-layout.ts";
import type { ByteSource } from "../byte-source.ts";
import { checkNotes, checkSchema } from "./check-schema.ts";
import { FlatTable } from "./flat-table.ts";

const MAGIC = "ARROW1";
const MARKER = "\xff\xff\xff\xff";
const [SCHEMA, DICTIONARY, ROWS] = [1, 2, 3];
const CUT_OFF = "it is cut off: the end of an Arrow file is missing.";

interface Message {
  readonly table: FlatTable;
  readonly kind: number;
  /** Where the next one starts. */
  readonly end: number;
}

/** Gives the count of rows. Throws unless the bytes are a whole Arrow file or stream that can be read right. */
export async function checkFile(source: ByteSource): Promise<number> {
  const { byteLength } = source;
  const start = String.fromCharCode(...(await source.read(0, 8)));
  const end = String.fromCharCode(...(await source.read(Math.max(0, byteLength - 8), byteLength)));
  if (start.startsWith("FEA1"))
    throw new Error("it is a Feather 1 file, which is not supported: save it as Feather 2.");
  if (start.startsWith(MAGIC)) {
    if (byteLength < 18 || !end.endsWith(MAGIC)) throw new Error(CUT_OFF);
    return checkBlocks(source);
  }
  // Before version 0.15, a stream had no marker before each message's size.
  const marker = start.startsWith(MARKER) ? MARKER : "";
  const first = await messageAt(source, 0).catch((error: unknown) => {
    if (!(error instanceof RangeError)) throw error;
  });
  if (!marker && first?.kind !== SCHEMA) throw new Error("it is not an Arrow file.");
  if (!first || !end.endsWith(`${marker}\0\0\0\0`)) throw new Error(CUT_OFF);
  checkSchema(first.table.table(2), first.table.short(0));
  let rows = 0;
  for (let message = first; message.end < byteLength - marker.length - 4; rows += checkBatch(message))
    message = await messageAt(source, message.end);
  return rows;
}

/** A file ends in its schema, and the positions of its dictionaries and its batches. */
async function checkBlocks(source: ByteSource): Promise<number> {
  const last = source.byteLength - 10;
  const size = viewOf(await source.read(last, last + 4)).getUint32(0, true);
  if (size > last) throw new RangeError("its footer is longer than itself");
  const footer = FlatTable.root(await source.read(last - size, last));
  checkSchema(footer.table(1), footer.short(0));
  let rows = 0;
  for (const kind of [DICTIONARY, ROWS]) {
    for (const block of footer.places(kind, 24)) {
      const message = await messageAt(source, footer.longAt(block));
      if (message.kind !== kind) throw new RangeError("a batch is not where it is said to be");
      rows += checkBatch(message);
    }
  }
  return rows;
}

async function messageAt(source: ByteSource, at: number): Promise<Message> {
  const within = (position: number): number => {
    if (position < at || at < 0 || position > source.byteLength)
      throw new RangeError("it refers to bytes past its end");
    return position;
  };
  const head = viewOf(await source.read(within(at), at + 8));
  const from = at + (head.getInt32(0, true) === -1 ? 8 : 4);
  const body = within(from + head.getUint32(from - at - 4, true));
  const table = FlatTable.root(await source.read(from, body));
  checkNotes(table, 4);
  if (table.long(3) < 0) throw new RangeError("a batch has no size");
  return { table, kind: table.byte(1), end: within(body + table.long(3)) };
}

/** Gives the count of its rows, which for a dictionary is none. */
function checkBatch({ table, kind }: Message): number {
  if (kind !== DICTIONARY && kind !== ROWS)
    throw new RangeError("something other than rows follows its columns");
  const batch = kind === ROWS ? table.table(2) : table.table(2).table(1);
  const [firstColumn] = batch.places(1, 16);
  if (firstColumn !== undefined && batch.longAt(firstColumn) !== batch.long(0))
    throw new RangeError("a batch and its first column differ in length");
  batch.places(2, 16);
  batch.places(4, 8);
  return kind === ROWS ? batch.long(0) : 0;
}
