import { type Data, DataType, Type } from "apache-arrow";
import { cellsOf } from "./cell-reader.ts";
import { type Elements, FEW, hasBit, nullCount, validityOf, wordsOf } from "./column-layout.ts";
import { NANOSECONDS_PER_UNIT } from "./column-types.ts";
import { itemsOf } from "./concat-columns.ts";
import { plainColumn } from "./plain-column.ts";

/** What a column has held so far, as far as that decides which types it can widen to. */
export class ColumnExtent {
  hasValues = false;
  /** Bounds around zero and its 64-bit integers, decimals, or timestamps in seconds. Rounded beyond 2^53. */
  min = 0;
  max = 0;
  /** Whether it has held NaN or an infinity, which `json` cannot. */
  hasNonFinite = false;
  #parts: Map<string, ColumnExtent> | undefined;

  /** Stands for values that are yet to be read, in any part, and taken to be small. */
  static ofUnseenValues(): ColumnExtent {
    const extent = new ColumnExtent();
    extent.hasValues = true;
    extent.part = () => extent;
    return extent;
  }

  copy(): ColumnExtent {
    const copy = Object.assign(new ColumnExtent(), this);
    copy.#parts = this.#parts && new Map(Array.from(this.#parts, ([name, part]) => [name, part.copy()]));
    return copy;
  }

  /** The extent of a batch's column, a struct's field or, under the empty name, a list's items. */
  part(name: string): ColumnExtent {
    let part = (this.#parts ??= new Map()).get(name);
    if (!part) this.#parts.set(name, (part = new ColumnExtent()));
    return part;
  }

  add(data: Data): void {
    if (nullCount(data) === data.length) return;
    this.hasValues = true;
    const { type } = data;
    if (DataType.isInt(type)) {
      if (type.bitWidth === 64) this.#addNumbers(data, 1);
      else if (type.isSigned && this.min === 0 && hasNegative(data)) this.min = -(2 ** (type.bitWidth - 1));
    } else if (DataType.isFloat(type)) this.hasNonFinite ||= hasNonFinite(data);
    else if (DataType.isTimestamp(type))
      this.#addNumbers(data, Number(NANOSECONDS_PER_UNIT[type.unit]) / 1e9);
    else if (DataType.isDecimal(type)) this.#addNumbers(data, 10 ** -type.scale);
    else if (DataType.isDictionary(type)) this.add(plainColumn(data));
    else if (DataType.isStruct(type))
      type.children.forEach(({ name }, c) => this.part(name).add(data.children[c]!));
    else if (DataType.isMap(type))
      itemsOf(data).children.forEach((side, c) => this.part(String(c)).add(side));
    else if (data.children.length === 1 && type.typeId !== Type.Union) this.part("").add(itemsOf(data));
  }

  #addNumbers(data: Data, unit: number): void {
    const [min, max] = isPlainInt64(data) ? boundsOfWords(wordsOf(data.values), data.length) : boundsOf(data);
    this.min = Math.min(this.min, min * unit);
    this.max = Math.max(this.max, max * unit);
  }
}

function isPlainInt64(data: Data): boolean {
  return data.length > FEW && data.values instanceof BigInt64Array && !validityOf(data);
}

/** The commonest long column, in a loop that calls nothing. */
function boundsOfWords(words: Int32Array, length: number): [min: number, max: number] {
  let min = 0;
  let max = 0;
  for (let i = 0; i < length; i++) {
    const number = words[2 * i + 1]! * 2 ** 32 + (words[2 * i]! >>> 0);
    if (number < min) min = number;
    else if (number > max) max = number;
  }
  return [min, max];
}

function boundsOf(data: Data): [min: number, max: number] {
  const read = roundingReader(data);
  const validity = validityOf(data);
  let min = 0;
  let max = 0;
  for (let i = 0; i < data.length; i++) {
    if (validity && !hasBit(validity, data.offset + i)) continue;
    const number = read(i);
    if (number < min) min = number;
    if (number > max) max = number;
  }
  return [min, max];
}

/** Of narrower integers only the sign matters: it says whether they fit beside unsigned 64-bit ones. */
function hasNegative(data: Data): boolean {
  const values = data.values as Int32Array;
  for (let i = 0; i < data.length; i++) if (values[i]! < 0 && data.getValid(i)) return true;
  return false;
}

function hasNonFinite(data: Data): boolean {
  const { values, length } = data as { values: unknown; length: number };
  if (!(values instanceof Float64Array))
    return cellsOf(data).some((cell) => cell !== null && !Number.isFinite(cell));
  for (let i = 0; i < length; i++) if (!Number.isFinite(values[i]) && data.getValid(i)) return true;
  return false;
}

function roundingReader(data: Data): (index: number) => number {
  const values = data.values as Elements;
  const isDecimal = data.typeId === Type.Decimal;
  if (!isDecimal && (data.length <= FEW || values instanceof BigUint64Array)) return (i) => Number(values[i]);
  const words = wordsOf(values);
  const stride = isDecimal ? data.stride : 2;
  return (i) => {
    let word = (i + 1) * stride - 1;
    let number = words[word]!;
    while (word > i * stride) number = number * 2 ** 32 + (words[--word]! >>> 0);
    return number;
  };
}
