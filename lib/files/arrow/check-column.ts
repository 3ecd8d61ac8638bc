import { type Data, DataType, Type } from "apache-arrow";
import { type Elements, itemStart } from "../../tables/column-layout.ts";

const checked = new WeakSet<Data>();

/** Throws where a column points past its buffers. The kernels would read zeros there, or count on for minutes. */
export function checkColumn(data: Data, name: string): void {
  if (checked.has(data)) return;
  if (!isSound(data))
    throw new Error(`it is damaged: column ${JSON.stringify(name)} refers to values that it lacks.`);
  for (const part of [...data.children, ...(data.dictionary?.data ?? [])]) checkColumn(part, name);
  checked.add(data);
}

function isSound(data: Data): boolean {
  const { length, type, children, stride } = data;
  const size = (data.values as Elements | undefined)?.length ?? 0;
  if (length === 0 || type.typeId === Type.Null || type.typeId === Type.Union) return true;
  if (data.nullCount > 0 && 8 * data.nullBitmap.length < length) return false;
  if (data.valueOffsets) return ascends(data, children[0]?.length ?? size);
  if (children.length > 0 || DataType.isStruct(type))
    return children.every((child) => child.length >= length * stride);
  if (type.typeId === Type.Bool) return 8 * size >= length;
  if (size < length * stride) return false;
  if (!data.dictionary) return true;
  const entries = data.dictionary.length;
  for (let i = 0; i < length; i++)
    if (!(data.values[i] >= 0 && data.values[i] < entries) && data.getValid(i)) return false;
  return true;
}

function ascends(data: Data, limit: number): boolean {
  let last = 0;
  for (let i = 0; i <= data.length; i++) {
    const start = itemStart(data, i);
    if (!(start >= last)) return false;
    last = start;
  }
  return last <= limit;
}
