// How each Arrow type is stored in Parquet.
import { DataType, DateUnit, Precision, TimeUnit, type Data, type Field } from "apache-arrow";
import type { ParquetWriter } from "hyparquet-writer";
import { cellReader, textsOf } from "../../tables/cell-reader.ts";
import { hasBit, itemStart, validityOf } from "../../tables/column-layout.ts";
import { isJson, MILLISECONDS_PER_DAY, typeKey } from "../../tables/column-types.ts";
import type { Decimal } from "../../tables/value.ts";
import { fieldIdKey } from "./from-parquet.ts";

type SchemaElement = ParquetWriter["schema"][number];
type Reader = (row: number) => unknown;

export interface ParquetColumn {
  /** The column's part of the schema, depth first. */
  readonly elements: readonly SchemaElement[];
  /** Reads cells as hyparquet-writer takes them. */
  readonly reader: (data: Data) => Reader;
}

const units = ["MILLIS", "MILLIS", "MICROS", "NANOS"] as const;

/** The type is a plain one: no dictionary, no view. */
export function toParquet(field: Field<DataType>, name = field.name, required = false): ParquetColumn {
  const id = field.metadata.get(fieldIdKey);
  const common: SchemaElement = {
    name,
    repetition_type: required ? "REQUIRED" : "OPTIONAL",
    ...(id === undefined ? {} : { field_id: Number(id) }),
  };
  const { element, below = [], read } = field.type.children ? nested(field) : leaf(field);
  return {
    elements: [{ ...common, ...element }, ...below],
    reader(data) {
      const [value, validity] = [read(data), validityOf(data)];
      return validity ? (row) => (hasBit(validity, data.offset + row) ? value(row) : null) : value;
    },
  };
}

interface Mapping {
  readonly element: Omit<SchemaElement, "name">;
  readonly below?: readonly SchemaElement[];
  readonly read: (data: Data) => Reader;
}

function nested({ name, type }: Field<DataType>): Mapping {
  const children = type.children as Field<DataType>[];
  if (DataType.isStruct(type)) {
    if (children.length === 0)
      throw new Error(`"${name}" is a struct without fields, which Parquet cannot hold.`);
    const columns = children.map((child) => toParquet(child));
    return {
      element: { num_children: columns.length },
      below: columns.flatMap(({ elements }) => elements),
      read: (data) => recordReader(columns, data),
    };
  }
  if (DataType.isMap(type)) {
    const [key, value] = children[0]!.type.children as Field<DataType>[];
    const columns = [toParquet(key!, "key", true), toParquet(value!, "value")];
    return {
      element: { num_children: 1, converted_type: "MAP", logical_type: { type: "MAP" } },
      below: [
        { name: "key_value", repetition_type: "REPEATED", num_children: 2 },
        ...columns.flatMap(({ elements }) => elements),
      ],
      read: (data) => listReader(data, recordReader(columns, data.children[0]!)),
    };
  }
  if (!DataType.isList(type) && !DataType.isFixedSizeList(type)) throw unsupported(name, type);
  const item = toParquet(children[0]!, "element");
  return {
    element: { num_children: 1, converted_type: "LIST", logical_type: { type: "LIST" } },
    below: [{ name: "list", repetition_type: "REPEATED", num_children: 1 }, ...item.elements],
    read: (data) => listReader(data, item.reader(data.children[0]!)),
  };
}

function recordReader(columns: readonly ParquetColumn[], { children }: Data): Reader {
  const fields = columns.map(
    ({ elements, reader }, at) => [elements[0]!.name, reader(children[at]!)] as const,
  );
  return (row) => Object.fromEntries(fields.map(([name, read]) => [name, read(row)]));
}

function listReader(data: Data, read: Reader): Reader {
  return (row) => {
    const items: unknown[] = [];
    for (let at = itemStart(data, row), end = itemStart(data, row + 1); at < end; at++) items.push(read(at));
    return items;
  };
}

function leaf({ name, type }: Field<DataType>): Mapping {
  const cells = (element: Mapping["element"]): Mapping => ({ element, read: cellReader });
  const stored = (
    element: Mapping["element"],
    convert: (value: never) => unknown = (value) => value,
  ): Mapping => ({
    element,
    read: (data) => (row) => convert(data.values[row] as never),
  });
  if (DataType.isNull(type)) return cells({ type: "INT32", logical_type: { type: "NULL" } });
  if (DataType.isBool(type)) return cells({ type: "BOOLEAN" });
  if (DataType.isFloat(type))
    return cells({ type: type.precision === Precision.DOUBLE ? "DOUBLE" : "FLOAT" });
  // Given the older annotation too, the writer would spell the values anew.
  if (isJson(type)) {
    return {
      element: { type: "BYTE_ARRAY", logical_type: { type: "JSON" } },
      read(data) {
        const texts = textsOf(data);
        return (row) => texts[row];
      },
    };
  }
  if (DataType.isUtf8(type))
    return cells({ type: "BYTE_ARRAY", converted_type: "UTF8", logical_type: { type: "STRING" } });
  if (DataType.isBinary(type)) return cells({ type: "BYTE_ARRAY" });
  if (DataType.isFixedSizeBinary(type))
    return cells({ type: "FIXED_LEN_BYTE_ARRAY", type_length: type.byteWidth });
  if (DataType.isDuration(type)) return stored({ type: "INT64" });
  if (DataType.isInt(type)) {
    const { bitWidth, isSigned } = type;
    const physical = bitWidth === 64 ? "INT64" : "INT32";
    if (isSigned && bitWidth >= 32) return stored({ type: physical });
    // No logical type: the writer encodes its width in a way that other readers refuse.
    return stored({ type: physical, converted_type: `${isSigned ? "INT" : "UINT"}_${bitWidth}` });
  }
  if (DataType.isDate(type)) {
    const element = { type: "INT32", converted_type: "DATE", logical_type: { type: "DATE" } } as const;
    if (type.unit === DateUnit.DAY) return stored(element);
    return stored(element, (milliseconds: bigint) => {
      const days = Number(milliseconds) / MILLISECONDS_PER_DAY;
      if (!Number.isInteger(days))
        throw new Error(`"${name}" holds dates with a time of day. Make it a timestamp.`);
      return days;
    });
  }
  // Parquet has no unit of a second.
  if (DataType.isTimestamp(type)) {
    const logical = {
      type: "TIMESTAMP",
      isAdjustedToUTC: Boolean(type.timezone),
      unit: units[type.unit],
    } as const;
    const factor = type.unit === TimeUnit.SECOND ? 1000n : 1n;
    return stored({ type: "INT64", logical_type: logical }, (ticks: bigint) => ticks * factor);
  }
  if (DataType.isTime(type)) {
    const logical = { type: "TIME", isAdjustedToUTC: false, unit: units[type.unit] } as const;
    const element = { type: type.bitWidth === 64 ? "INT64" : "INT32", logical_type: logical } as const;
    return type.unit === TimeUnit.SECOND
      ? stored(element, (seconds: number) => seconds * 1000)
      : stored(element);
  }
  if (!DataType.isDecimal(type) || type.scale < 0) throw unsupported(name, type);
  const { scale } = type;
  const precision = Math.max(type.precision, scale);
  const limit = 10n ** BigInt(precision);
  const physical: Mapping["element"] =
    precision <= 18
      ? { type: precision <= 9 ? "INT32" : "INT64" }
      : { type: "FIXED_LEN_BYTE_ARRAY", type_length: Math.ceil((precision * Math.log2(10) + 1) / 8) };
  return {
    element: {
      ...physical,
      converted_type: "DECIMAL",
      scale,
      precision,
      logical_type: { type: "DECIMAL", scale, precision },
    },
    read(data) {
      const read = cellReader(data);
      return (row) => {
        const { unscaled } = read(row) as Decimal;
        if (unscaled >= limit || unscaled <= -limit)
          throw new Error(`"${name}" holds a decimal of more than its ${precision} digits.`);
        return unscaled;
      };
    },
  };
}

function unsupported(name: string, type: DataType): Error {
  return new Error(`"${name}" has the type ${typeKey(type)}, which Parquet cannot hold. An Arrow file can.`);
}
