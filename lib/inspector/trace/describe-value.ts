// Values as short text. Neither the text nor the work to make it grows with the value.
import { RecordBatch, Table } from "apache-arrow";
import { Opaque } from "../../tables/opaque.ts";
import { fromArrow } from "../../tables/from-arrow.ts";
import { Decimal } from "../../tables/value.ts";
import { blank, blankSecrets } from "../../validation/blank.ts";

const MOST_ITEMS = 12;

/** Every text of a trace comes through here. */
export function clip(given: string, room: number): string {
  const text = blankSecrets(given);
  return text.length <= room ? text : `${text.slice(0, room).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function clipError(text: string, room = 10_000): string {
  return clip(blank(text), room);
}

/** About `room` characters at most. Text is quoted, so that it cannot be taken for a number. */
export function describeValue(value: unknown, room: number): string {
  if (typeof value === "string") return JSON.stringify(clip(value, room));
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) {
    return Object.is(value, -0) ? "-0" : clip(String(value), room);
  }
  try {
    return describeObject(value, room);
  } catch {
    // A getter or a proxy of the user's threw, which is no reason to fail the run.
    return "(unreadable)";
  }
}

function describeObject(given: object, room: number): string {
  if (given instanceof Date) return given.toJSON() ?? "Invalid Date";
  if (given instanceof Decimal || given instanceof Opaque) return clip(given.toJSON(), room);
  if (given instanceof Error || given instanceof RegExp || given instanceof URL) {
    return clip(given.toString(), room);
  }
  if (given instanceof Uint8Array) return `bytes (${given.length})`;
  if (Table.isTable(given) || RecordBatch.isRecordBatch(given)) {
    const columns = given.schema.fields.slice(0, MOST_ITEMS + 1).map(({ name }) => name);
    const rows = `${given.numRows} ${given.numRows === 1 ? "row" : "rows"}`;
    return `table of ${rows} (${list(columns, given.numCols, room, clip)})`;
  }
  const value = fromArrow(given);
  if (value instanceof Map) {
    const entry = ([key, item]: [unknown, unknown], left: number): string =>
      `${describeValue(key, left / 2)}: ${describeValue(item, left - 4)}`;
    return `{${list(value, value.size, room, entry)}}`;
  }
  if (value instanceof Set) return `{${list(value, value.size, room, describeValue)}}`;
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value)) {
    const items = value as unknown[];
    return `[${list(items, items.length, room, describeValue)}]`;
  }
  const keys = Object.keys(value);
  const field = (key: string, left: number): string =>
    `${clip(key, left)}: ${describeValue(Reflect.get(value, key), left - key.length)}`;
  return `{${list(keys, keys.length, room, field)}}`;
}

/** Each level has less room than the one around it, which also ends a value that contains itself. */
function list<T>(
  items: Iterable<T>,
  size: number,
  room: number,
  describe: (item: T, room: number) => string,
): string {
  const parts: string[] = [];
  let left = room - 16;
  for (const item of items) {
    if (left <= 0 || parts.length === MOST_ITEMS) break;
    const part = describe(item, Math.floor(left));
    parts.push(part);
    left -= part.length + 2;
  }
  if (parts.length < size) parts.push(`… ${size - parts.length} more`);
  return parts.join(", ");
}
