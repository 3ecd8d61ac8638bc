import { type Data, type RecordBatch, Type } from "apache-arrow";
import { itemStart } from "./column-layout.ts";
import { itemsOf } from "./concat-columns.ts";
import { plainColumn } from "./plain-column.ts";

/** About how many bytes these rows take. Arrow's own `byteLength` charges a slice for all its parent's text. */
export function weightOf({ data }: RecordBatch): number {
  return weigh(data);
}

function weigh(data: Data): number {
  const { length } = data;
  if (length === 0) return 0;
  switch (data.typeId) {
    case Type.Utf8:
    case Type.Binary:
    case Type.LargeUtf8:
    case Type.LargeBinary:
      return 4 * length + itemStart(data, length) - itemStart(data, 0);
    case Type.List:
    case Type.LargeList:
    case Type.FixedSizeList:
    case Type.Map:
      return 4 * length + weigh(itemsOf(data));
    case Type.Struct: {
      let weight = length;
      for (const child of data.children) weight += weigh(child);
      return weight;
    }
    case Type.Dictionary:
    case Type.Utf8View:
    case Type.BinaryView:
      return weigh(plainColumn(data));
    default:
      return length * data.stride * ((data.values as Uint8Array | undefined)?.BYTES_PER_ELEMENT ?? 1);
  }
}
