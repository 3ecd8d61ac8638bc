import { RecordBatch, Table } from "apache-arrow";
import { Opaque } from "./opaque.ts";
import { fromArrow } from "./from-arrow.ts";
import { rowsOf } from "./row-reader.ts";
import { Decimal, exactInteger } from "./value.ts";
import { className } from "./value-kind.ts";
import { toBase64 } from "./base64.ts";

/** A form of the value that `JSON.stringify` keeps whole. What JSON has no exact form for becomes text. */
export function toJson(value: unknown): unknown {
  return convert(value, []);
}

function convert(value: unknown, around: object[]): unknown {
  switch (typeof value) {
    case "string":
    case "boolean":
      return value;
    case "number":
      return Number.isFinite(value) ? value : String(value);
    case "bigint":
      return typeof exactInteger(value) === "number" ? Number(value) : String(value);
    case "undefined":
      return null;
    case "function":
      return `[function ${value.name}]`;
    case "symbol":
      return value.toString();
    case "object":
      return value && convertObject(value, around);
  }
}

function convertObject(value: object, around: object[]): unknown {
  if (value instanceof Date || value instanceof Decimal || value instanceof Opaque) {
    return value instanceof Date && Number.isNaN(value.getTime()) ? "Invalid Date" : value.toJSON();
  }
  if (value instanceof Uint8Array) return toBase64(value);
  if (value instanceof Error || value instanceof RegExp || value instanceof URL) return value.toString();
  if (around.includes(value)) return "[circular]";
  around.push(value);
  const json = convertParts(contentsOf(value), (part) => convert(part, around));
  around.pop();
  return json;
}

/** Tables as their rows, and Arrow's other containers as plain ones. */
export function contentsOf(value: object): object {
  if (Table.isTable(value)) return rowsOf(value.batches);
  return RecordBatch.isRecordBatch(value) ? rowsOf([value]) : fromArrow(value);
}

function convertParts(value: object, convertPart: (part: unknown) => unknown): unknown {
  if (value instanceof Map) {
    const entries = [...(value as Map<unknown, unknown>)].map((entry) => entry.map(convertPart));
    const record: unknown =
      entries.every(([key]) => key === null || typeof key !== "object") && Object.fromEntries(entries);
    // Keys such as 1 and "1" would fall together in an object.
    return record && Object.keys(record).length === entries.length ? record : entries;
  }
  if (Array.isArray(value) || value instanceof Set || (ArrayBuffer.isView(value) && "length" in value)) {
    return Array.from(value as Iterable<unknown>, convertPart);
  }
  if (className(value) !== "Object") return `[${className(value)}]`;
  const record: Record<string, unknown> = { ...value };
  for (const key of Object.keys(record)) record[key] = convertPart(record[key]);
  return record;
}
