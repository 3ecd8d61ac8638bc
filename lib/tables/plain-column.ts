import { type Data, Type, type Vector } from "apache-arrow";
import { cellsOf, textsOf } from "./cell-reader.ts";
import { dataOf, FEW, hasBit, itemStart, nullsOf, validityOf } from "./column-layout.ts";
import { columnOf } from "./column-of.ts";
import { plainType } from "./column-types.ts";
import { concatColumns, concatOffsets, itemsOf } from "./concat-columns.ts";
import { nullColumn } from "./null-column.ts";
import { takeColumn } from "./take-column.ts";
import { textColumn } from "./text-column.ts";

const decoded = new WeakMap<Data, Data>();
const dictionaries = new WeakMap<Vector, Data>();

/** The same cells in their plain type, which is all that the kernels know. */
export function plainColumn(data: Data): Data {
  if (plainType(data.type) === data.type) return data;
  if (data.length <= FEW) return decode(data);
  let plain = decoded.get(data);
  if (!plain) decoded.set(data, (plain = decode(data)));
  return plain;
}

function decode(data: Data): Data {
  const type = plainType(data.type);
  const { length } = data;
  if (length === 0) return nullColumn(type, 0);
  switch (data.typeId) {
    case Type.Dictionary: {
      const validity = validityOf(data);
      const indices = new Int32Array(length);
      for (let i = 0; i < length; i++) {
        indices[i] = validity && !hasBit(validity, data.offset + i) ? -1 : Number(data.values[i]);
      }
      return takeColumn(entriesOf(data.dictionary!), indices, validity !== undefined);
    }
    case Type.LargeUtf8:
    case Type.LargeBinary: {
      const values = (data.values as Uint8Array).subarray(itemStart(data, 0), itemStart(data, length));
      return dataOf(type, length, nullsOf(data), { offsets: concatOffsets([data], length), values });
    }
    case Type.Utf8View:
      return textColumn(textsOf(data), nullsOf(data), type);
    case Type.BinaryView:
      return columnOf(cellsOf(data), type);
    case Type.Struct:
      return dataOf(type, length, nullsOf(data), { children: data.children.map(plainColumn) });
    default: {
      const offsets = type.typeId === Type.FixedSizeList ? undefined : concatOffsets([data], length);
      return dataOf(type, length, nullsOf(data), { offsets, children: [plainColumn(itemsOf(data))] });
    }
  }
}

function entriesOf(dictionary: Vector): Data {
  let entries = dictionaries.get(dictionary);
  if (!entries) {
    entries = concatColumns(plainType(dictionary.type), dictionary.data.map(plainColumn));
    dictionaries.set(dictionary, entries);
  }
  return entries;
}
