// The exact text of values, which JSON, CSV and workbooks share.
import { type Data, DataType, type Field } from "apache-arrow";
import { cellReader, textsOf } from "../../tables/cell-reader.ts";
import { ColumnError, inColumn } from "../../tables/column-error.ts";
import { isJson, plainType } from "../../tables/column-types.ts";
import { jsonText } from "../../tables/json-text.ts";
import { toJson } from "../../tables/to-json.ts";
import type { Row, Value } from "../../tables/value.ts";

/** A whole float keeps its ".0", so that its column reads back as floats. */
function floatText(float: number): string {
  const text = Object.is(float, -0) ? "-0" : String(float);
  if (!Number.isInteger(float) || text.includes("e")) return text;
  // Past 2^53 the shortest digits, padded with zeros, would be another integer.
  return Number.isSafeInteger(float) ? `${text}.0` : float.toExponential();
}

/** Gives each cell as a field of CSV has it, before any quotes, or null. */
export function textCells(column: Data, decimal = "."): (row: number) => string | null {
  const write = textWriter(plainType(column.type), decimal);
  if (!write) return jsonCells(column);
  const read = cellReader(column);
  return (row) => {
    const value = read(row);
    return value === null ? null : write(value);
  };
}

function textWriter(type: DataType, decimal: string): ((value: Value) => string) | undefined {
  if (isJson(type)) return undefined;
  if (DataType.isUtf8(type)) return (value) => value as string;
  if (DataType.isFloat(type) || DataType.isDecimal(type)) {
    const write = DataType.isFloat(type) ? (value: Value) => floatText(value as number) : String;
    return decimal === "," ? (value) => write(value).replace(".", ",") : write;
  }
  const isText =
    DataType.isDate(type) ||
    DataType.isTimestamp(type) ||
    DataType.isBinary(type) ||
    DataType.isFixedSizeBinary(type);
  return isText ? (value) => writable(value) as string : undefined;
}

/** Gives each cell as JSON on one line, or null. A `json` cell keeps its spelling, so that 1.0 stays a float. */
export function jsonCells(column: Data): (row: number) => string | null {
  const [read, write] = [cellReader(column), jsonWriter(column.type)];
  const texts = isJson(column.type) ? textsOf(column) : undefined;
  return (row) => {
    const value = read(row);
    return value === null ? null : (texts?.[row]?.replace(/[\r\n]/g, " ") ?? write(value));
  };
}

/** Writes values of a type as JSON. Integers are bare digits at any size. */
function jsonWriter(columnType: DataType): (value: Value) => string {
  const write = valueWriter(plainType(columnType));
  return (value) => (value === null ? "null" : write(value));
}

function valueWriter(type: DataType): (value: Value) => string {
  if (isJson(type)) return (value) => jsonText(value);
  if (DataType.isFloat(type)) {
    return (value) => (Number.isFinite(value) ? floatText(value as number) : `"${value as number}"`);
  }
  if (DataType.isInt(type) || DataType.isTime(type) || DataType.isDuration(type)) return String;
  if (DataType.isUtf8(type) || DataType.isBool(type)) return (value) => JSON.stringify(value);
  if (DataType.isList(type) || DataType.isFixedSizeList(type)) {
    const write = jsonWriter(type.valueType);
    return (value) => `[${(value as Value[]).map(write).join(",")}]`;
  }
  if (DataType.isStruct(type)) {
    const fields = type.children.map(({ name, type: fieldType }: Field<DataType>) => {
      const [key, write] = [JSON.stringify(name), jsonWriter(fieldType)];
      return (value: Value) => `${key}:${write((value as Row)[name] ?? null)}`;
    });
    return (value) => `{${fields.map((write) => write(value)).join(",")}}`;
  }
  return (value) => JSON.stringify(writable(value));
}

function writable(value: Value): unknown {
  if (value instanceof Date && Number.isNaN(value.getTime()))
    throw new ColumnError(
      "a date is over 270,000 years away, and has no text. Filter it out, or write Parquet.",
    );
  return toJson(value);
}

/** Gives a writer of cells whose failures name the column. */
export function namingColumn<T>(name: string, write: (row: number) => T): (row: number) => T {
  return (row) => {
    try {
      return write(row);
    } catch (error) {
      throw inColumn(name, error);
    }
  };
}
