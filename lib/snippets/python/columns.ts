// Columns on the wire. Small ones are JSON. Large ones are Arrow IPC for CPython, and bare numbers, bare
// text or JSON for Pyodide, which has no pyarrow.
import { type Data, DataType, type RecordBatch, Table, tableToIPC, Type } from "apache-arrow";
import { cellsOf, textsOf } from "../../tables/cell-reader.ts";
import { dataOf, NO_NULLS, nullCount } from "../../tables/column-layout.ts";
import { columnOf } from "../../tables/column-of.ts";
import { FLOAT64, INT32, INT64, isJson, sameType } from "../../tables/column-types.ts";
import { concatBatches } from "../../tables/concat-batches.ts";
import { jsonColumnOfTexts } from "../../tables/json-column.ts";
import { plainColumn } from "../../tables/plain-column.ts";
import { readIpc } from "../../tables/read-ipc.ts";
import { batchFromColumns } from "../../tables/with-columns.ts";
import type { ReturnedCells, WireCells, WireColumn, WireTable, WireValue } from "./protocol.ts";
import { nameOfType } from "./type-names.ts";
import { decodeValue, encodeCell, jsonTextOf } from "./values.ts";

/** Fewer cells than this are quicker as JSON. */
const LARGE = 64;
const NUMBERS = { d: FLOAT64, i: INT32, q: INT64 } as const;
const FORMATS = ["d", "i", "q"] as const;
/** The types that pyarrow reads as the same Python values that JSON gives. */
const IPC_TYPES = new Set([Type.Int, Type.Float, Type.Bool, Type.Utf8, Type.Binary, Type.Timestamp]);

/** The request that is being put together. */
export interface Attachments {
  readonly arrow: boolean;
  readonly buffers: Uint8Array[];
}

/** With `only`, just the columns of those names, provided that the batch has them all. */
export function encodeBatch(batch: RecordBatch, to: Attachments, only?: readonly string[] | null): WireTable {
  const { fields } = batch.schema;
  const isNarrowed = only?.every((name) => fields.some((field) => field.name === name));
  const columns: WireColumn[] = [];
  fields.forEach(({ name }, c) => {
    if (isNarrowed && !only!.includes(name)) return;
    const data = plainColumn(batch.data.children[c]!);
    const nested = Boolean(data.type.children?.length) || data.typeId === Type.Interval || isJson(data.type);
    columns.push({ name, type: nameOfType(data.type), nested, ...encodeCells(data, to) });
  });
  return { length: batch.numRows, columns };
}

function encodeCells(data: Data, to: Attachments): WireCells {
  const type = data.type;
  // Only the text tells 1.0 from 1.
  if (isJson(type)) return { json: textsOf(data) };
  if (data.length >= LARGE) {
    if (to.arrow && IPC_TYPES.has(data.typeId)) {
      const stream = tableToIPC(new Table(batchFromColumns(["cells"], [data], data.length)));
      return { buffer: to.buffers.push(stream) - 1, format: "ipc" };
    }
    if (data.typeId === Type.Utf8 && nullCount(data) === 0) return encodeText(data, to);
    const format = nullCount(data) === 0 && FORMATS.find((candidate) => sameType(NUMBERS[candidate], type));
    if (format) {
      // A copy, since the buffer is handed over to the other thread.
      const numbers = (data.values as Float64Array).slice(0, data.length);
      return { buffer: to.buffers.push(new Uint8Array(numbers.buffer)) - 1, format };
    }
  }
  try {
    const cells = cellsOf(data).map((cell) => encodeCell(cell, type));
    return { cells, plain: !cells.some(Array.isArray) };
  } catch (error) {
    // Its rows can still pass through.
    return { unreadable: (error as Error).message };
  }
}

function encodeText({ valueOffsets, values, length }: Data, to: Attachments): WireCells {
  const [start, end] = [valueOffsets[0] as number, valueOffsets[length] as number];
  const offsets = (valueOffsets as Int32Array).subarray(0, length + 1).map((offset) => offset - start);
  const buffer = to.buffers.push(new Uint8Array((values as Uint8Array).subarray(start, end))) - 1;
  return { buffer, format: "text", offsets: to.buffers.push(new Uint8Array(offsets.buffer)) - 1 };
}

/** `like` is the type that the column had, which it gets again if its cells are of that kind and fit. */
export function decodeCells(wire: ReturnedCells, buffers: readonly Uint8Array[], like?: DataType): Data {
  if ("cells" in wire) return columnOfCells(wire.cells, like);
  const bytes = buffers[wire.buffer]!;
  const data = wire.format === "ipc" ? columnOfStream(bytes) : columnOfNumbers(bytes, NUMBERS[wire.format]);
  if (like && isJson(like)) {
    return columnOfCells(
      cellsOf(data).map((cell) => encodeCell(cell, data.type)),
      like,
    );
  }
  if (like ? sameType(like, data.type) : !DataType.isInt(data.type) || wire.format !== "ipc") return data;
  // pandas computes in 64 bits and has its own time units, so its types say less than the cells do.
  const cells = cellsOf(data);
  if (DataType.isFloat(data.type)) return DataType.isFloat(like) ? floatsAs(cells, like, data) : data;
  return columnOf(cells, DataType.isInt(data.type) && isFractional(like) ? undefined : like);
}

function floatsAs(cells: readonly unknown[], type: DataType, otherwise: Data): Data {
  const column = columnOf(cells, type);
  return sameType(column.type, type) ? column : otherwise;
}

function isFractional(type: DataType | undefined): boolean {
  return DataType.isFloat(type) || DataType.isDecimal(type);
}

function columnOfCells(cells: readonly WireValue[], like: DataType | undefined): Data {
  let hasWholeFloat = false;
  const float = (value: number): number => ((hasWholeFloat ||= Number.isInteger(value)), value);
  const values = cells.map((cell) => decodeValue(cell, { float }));
  if (hasWholeFloat) {
    // 1.0 would be taken for an integer, so the type is inferred from fractions in its place.
    const fraction = (value: number): number => (Object.is(Math.fround(value), value) ? 0.5 : 0.1);
    const stoodIn = cells.map((cell) => decodeValue(cell, { float: fraction }));
    const column = columnOf(values, columnOf(stoodIn, like).type);
    return isJson(column.type) ? jsonColumnOfTexts(cells.map(jsonTextOf)) : column;
  }
  const isIntegers = isFractional(like) && values.some(Number.isInteger) && values.every(isIntegerOrNull);
  return columnOf(values, isIntegers ? undefined : like);
}

function isIntegerOrNull(value: unknown): boolean {
  return value === null || Number.isInteger(value);
}

function columnOfNumbers(bytes: Uint8Array, type: (typeof NUMBERS)[keyof typeof NUMBERS]): Data {
  // A typed array must start at a multiple of its element's size.
  const values = new type.ArrayType(new Uint8Array(bytes).buffer);
  return dataOf(type, values.length, NO_NULLS, { values });
}

function columnOfStream(bytes: Uint8Array): Data {
  return plainColumn(concatBatches(readIpc(new Uint8Array(bytes))).data.children[0]!);
}
