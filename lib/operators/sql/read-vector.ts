// Copies one of DuckDB's vectors into an Arrow column.
import type { LogicalType, Vector } from "@duckdb/node-bindings";
import { type Data, type DataType, FixedSizeList, Type } from "apache-arrow";
import { uuidText } from "../../tables/uuid-text.ts";
import { textsOf } from "../../tables/cell-reader.ts";
import { ColumnError } from "../../tables/column-error.ts";
import {
  bitmapOf,
  checkedOffset,
  dataOf,
  hasBit,
  NO_NULLS,
  type Nulls,
  nullsWhere,
  setBit,
} from "../../tables/column-layout.ts";
import { columnOf } from "../../tables/column-of.ts";
import {
  childTypes,
  decimalOf,
  fieldFor,
  INT64,
  listOf,
  mapOf,
  structOf,
  TEXT,
} from "../../tables/column-types.ts";
import { jsonColumnOfTexts } from "../../tables/json-column.ts";
import { nullColumn } from "../../tables/null-column.ts";
import { parseJson } from "../../tables/parse-json.ts";
import { takeColumn } from "../../tables/take-column.ts";
import { duckdb } from "./duckdb.ts";
import { decimalBytes, leafType } from "./sql-type.ts";
import { INLINE_BYTES, MICROSECONDS_PER_DAY } from "./write-vector.ts";

const { Type: Sql } = duckdb;

/** Without a vector, it gives no cells, and so tells the type. */
export function readVector(vector: Vector | undefined, logical: LogicalType, length: number): Data {
  const id = duckdb.get_type_id(logical);
  const mask =
    vector && length > 0 && id !== Sql.SQLNULL && duckdb.vector_get_validity(vector, (length + 7) >> 3);
  const nulls = mask ? nullsWhere(length, (i) => !hasBit(mask, i)) : NO_NULLS;
  const cells = new Cells(length > 0 ? vector : undefined, length, nulls);
  switch (id) {
    case Sql.STRUCT:
      return readStructs(cells, logical);
    case Sql.LIST:
    case Sql.MAP:
      return readLists(cells, duckdb.list_type_child_type(logical), id === Sql.MAP);
    case Sql.ARRAY: {
      const size = duckdb.array_type_array_size(logical);
      const child = cells.vector && duckdb.array_vector_get_child(cells.vector);
      const items = readVector(child, duckdb.array_type_child_type(logical), length * size);
      return dataOf(new FixedSizeList(size, fieldFor("item", items.type)), length, nulls, {
        children: [items],
      });
    }
    case Sql.DECIMAL:
      return readDecimals(cells, duckdb.decimal_width(logical), duckdb.decimal_scale(logical));
    // Sums of integers have these types. A column of them stays one of integers unless it has to widen.
    case Sql.HUGEINT:
      return columnOf(
        cells.each(16, (view, at) => BigInt.asIntN(128, wide(view, at))),
        INT64,
      );
    case Sql.UHUGEINT:
      return columnOf(cells.each(16, wide), INT64);
    case Sql.UUID:
      // The first bit is flipped, so that they sort as their texts do.
      return columnOf(
        cells.each(16, (view, at) => uuidText((wide(view, at) ^ (1n << 127n)).toString(16))),
        TEXT,
      );
    case Sql.ENUM: {
      const codes = readLeaves(cells, leafType(duckdb.enum_internal_type(logical))!).values as Uint32Array;
      return columnOf(
        cells.each(0, (_, __, i) => duckdb.enum_dictionary_value(logical, codes[i]!)),
        TEXT,
      );
    }
    default: {
      if (id === Sql.VARCHAR && duckdb.logical_type_get_alias(logical) === "JSON") return readJson(cells);
      const type = leafType(id);
      if (type) return readLeaves(cells, type);
      throw new ColumnError(
        `no column can keep SQL's ${Sql[id] ?? "unnamed struct"}. Cast it, as with ::VARCHAR`,
      );
    }
  }
}

class Cells {
  constructor(
    readonly vector: Vector | undefined,
    readonly length: number,
    readonly nulls: Nulls,
  ) {}

  isValid(index: number): boolean {
    return !this.nulls.bitmap || hasBit(this.nulls.bitmap, index);
  }

  /** A copy, since the vector's own memory goes with it. */
  bytes(size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(
      this.vector && size > 0 ? duckdb.vector_get_data(this.vector, this.length * size) : [],
    );
  }

  each<T>(size: number, read: (view: DataView, at: number, index: number) => T): (T | null)[] {
    const view = new DataView(this.bytes(size).buffer);
    return Array.from({ length: this.length }, (_, i) => (this.isValid(i) ? read(view, i * size, i) : null));
  }
}

function wide(view: DataView, at: number): bigint {
  return (view.getBigUint64(at + 8, true) << 64n) | view.getBigUint64(at, true);
}

function readStructs({ vector, length, nulls }: Cells, logical: LogicalType): Data {
  const places = Array.from({ length: duckdb.struct_type_child_count(logical) }, (_, c) => c);
  const children = places.map((c) =>
    readVector(
      vector && duckdb.struct_vector_get_child(vector, c),
      duckdb.struct_type_child_type(logical, c),
      length,
    ),
  );
  const names = places.map((c) => duckdb.struct_type_child_name(logical, c));
  if (names.includes(""))
    throw new ColumnError("no column can keep SQL's unnamed struct. Name its fields, as in {'a': 1, 'b': 2}");
  return dataOf(
    structOf(
      names,
      children.map((child) => child.type),
    ),
    length,
    nulls,
    { children },
  );
}

/** DuckDB's lists may lie in any order among their items. */
function readLists(cells: Cells, itemType: LogicalType, isMap: boolean): Data {
  const { vector, length, nulls } = cells;
  const all = readVector(
    vector && duckdb.list_vector_get_child(vector),
    itemType,
    vector ? duckdb.list_vector_get_size(vector) : 0,
  );
  const entries = new Int32Array(cells.bytes(16).buffer);
  const offsets = new Int32Array(length + 1);
  for (let i = 0; i < length; i++)
    offsets[i + 1] = checkedOffset(offsets[i]! + (cells.isValid(i) ? entries[4 * i + 2]! : 0));
  const places = new Int32Array(offsets[length]!);
  for (let i = 0; i < length; i++)
    for (let at = offsets[i]!; at < offsets[i + 1]!; at++) places[at] = entries[4 * i]! + at - offsets[i]!;
  const items = takeColumn(all, places, false);
  if (!isMap) return dataOf(listOf(items.type), length, nulls, { offsets, children: [items] });
  const type = mapOf(...(childTypes(items.type) as [DataType, DataType]));
  const pairs = dataOf(type.childType, items.length, NO_NULLS, { children: items.children });
  return dataOf(type, length, nulls, { offsets, children: [pairs] });
}

function readDecimals(cells: Cells, precision: number, scale: number): Data {
  const size = decimalBytes(precision);
  const narrow = cells.bytes(size);
  const bytes = new Uint8Array(16 * cells.length);
  for (let i = 0; i < cells.length; i++) {
    const sign = narrow[(i + 1) * size - 1]! > 0x7f ? 0xff : 0;
    for (let k = 0; k < 16; k++) bytes[16 * i + k] = k < size ? narrow[i * size + k]! : sign;
  }
  return dataOf(decimalOf(precision, scale), cells.length, cells.nulls, {
    values: new Uint32Array(bytes.buffer),
  });
}

function readLeaves(cells: Cells, type: DataType): Data {
  const { length, nulls } = cells;
  switch (type.typeId) {
    case Type.Null:
      return nullColumn(type, length);
    case Type.Utf8:
    case Type.Binary:
      return readTexts(cells, type);
    case Type.Bool: {
      const values = bitmapOf(length);
      cells.bytes(1).forEach((flag, i) => flag && setBit(values, i));
      return dataOf(type, length, nulls, { values });
    }
    case Type.Duration:
      return dataOf(type, length, nulls, {
        values: BigInt64Array.from(cells.each(16, durationOf), (count) => count ?? 0n),
      });
    default: {
      const ArrayType = type.ArrayType as {
        new (buffer: ArrayBuffer): Int32Array;
        BYTES_PER_ELEMENT: number;
      };
      const values = new ArrayType(cells.bytes(ArrayType.BYTES_PER_ELEMENT).buffer);
      if (type.typeId === Type.Date || type.typeId === Type.Timestamp) refuseInfinity(cells, values);
      return dataOf(type, length, nulls, { values });
    }
  }
}

function readTexts(cells: Cells, type: DataType): Data {
  const { length } = cells;
  const bytes = cells.bytes(16);
  const words = new Int32Array(bytes.buffer);
  const offsets = new Int32Array(length + 1);
  for (let i = 0; i < length; i++)
    offsets[i + 1] = checkedOffset(offsets[i]! + (cells.isValid(i) ? words[4 * i]! : 0));
  const values = new Uint8Array(offsets[length]!);
  for (let i = 0; i < length; i++) {
    const start = offsets[i]!;
    const size = offsets[i + 1]! - start;
    if (size > INLINE_BYTES) values.set(duckdb.get_data_from_pointer(bytes.buffer, 16 * i + 8, size), start);
    else for (let k = 0; k < size; k++) values[start + k] = bytes[16 * i + 4 + k]!;
  }
  return dataOf(type, length, cells.nulls, { offsets, values });
}

/** DuckDB's JSON may hold NaN, which is refused here, where the column has a name. */
function readJson(cells: Cells): Data {
  const texts = textsOf(readTexts(cells, TEXT));
  for (const text of texts) if (text !== null) parseJson(text);
  return jsonColumnOfTexts(texts);
}

function durationOf(view: DataView, at: number): bigint {
  const count = BigInt(view.getInt32(at + 4, true)) * MICROSECONDS_PER_DAY + view.getBigInt64(at + 8, true);
  if (view.getInt32(at, true) === 0 && BigInt.asIntN(64, count) === count) return count;
  throw new ColumnError("an INTERVAL of months or years is no duration. Cast it, as with ::VARCHAR");
}

function refuseInfinity(cells: Cells, values: Int32Array | BigInt64Array): void {
  const most = values instanceof Int32Array ? 2 ** 31 - 1 : 2n ** 63n - 1n;
  for (const infinity of [most, -most] as never[]) {
    for (let i = values.indexOf(infinity); i >= 0; i = values.indexOf(infinity, i + 1))
      if (cells.isValid(i)) throw new ColumnError("no column can keep an infinite date");
  }
}
