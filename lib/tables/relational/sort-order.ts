// Every sort key becomes unsigned 32-bit words that order as its values do, and rows are sorted by those.
import { type Data, DataType, Precision } from "apache-arrow";
import { CellIds } from "../cell-ids.ts";
import { cellReader } from "../cell-reader.ts";
import { claimMemory } from "../claim-memory.ts";
import { type Elements, hasBit, validityOf, wordsOf } from "../column-layout.ts";
import { firstRows } from "../key-ids.ts";
import type { Value } from "../value.ts";
import { endToEnd } from "../whole-table.ts";
import { compareValues } from "./compare-values.ts";

export interface SortKey {
  /** In each part of the table. */
  readonly column: readonly Data[];
  readonly descending: boolean;
}

const SIGN = 0x8000_0000;
const DIGIT_BITS = 11;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;
/** Below this many rows, comparing is quicker than counting digits. */
const FEW_ROWS = 256;

/** The rows' positions in sorted order. The sort is stable, and nulls are last in both directions. */
export function sortOrder(keys: readonly SortKey[], length: number): Uint32Array {
  // A key takes about two words a row, and sorting four more.
  claimMemory(8 * length * keys.length);
  const words = keys.flatMap(keyWords);
  claimMemory(16 * length);
  const order = new Uint32Array(length);
  for (let i = 0; i < length; i++) order[i] = i;
  if (length >= FEW_ROWS) return words.reduceRight(sortByWord, order);
  return order.toSorted((a, b) => {
    for (const word of words) if (word[a] !== word[b]) return word[a]! - word[b]!;
    return a - b;
  });
}

/** Most significant first. */
function keyWords({ column, descending }: SortKey): Uint32Array[] {
  const parts = valueWords(column);
  const words = parts[0]!.map((_, w) => endToEnd(parts.map((part) => part[w]!)));
  if (descending) for (const word of words) for (let i = 0; i < word.length; i++) word[i] = ~word[i]!;
  if (!column.some(validityOf)) return words;
  const isNull = endToEnd(column.map(nullFlags));
  for (const word of words) for (let i = 0; i < word.length; i++) if (isNull[i]) word[i] = 0;
  return [isNull, ...words];
}

function nullFlags(data: Data): Uint32Array {
  const flags = new Uint32Array(data.length);
  const validity = validityOf(data);
  if (validity) for (let i = 0; i < flags.length; i++) if (!hasBit(validity, data.offset + i)) flags[i] = 1;
  return flags;
}

/** The words of each part. */
function valueWords(column: readonly Data[]): Uint32Array[][] {
  const { type } = column[0]!;
  if (DataType.isFloat(type) && type.precision !== Precision.HALF) return column.map(floatWords);
  if (DataType.isInt(type) && type.bitWidth >= 32)
    return column.map((data) => integerWords(data, type.isSigned));
  if (DataType.isDate(type) || DataType.isTimestamp(type) || DataType.isDecimal(type))
    return column.map((data) => integerWords(data, true));
  return ranks(column).map((word) => [word]);
}

function integerWords({ values, stride, length }: Data, isSigned: boolean): Uint32Array[] {
  const source = wordsOf(values as Elements);
  const count = (stride * (values as Elements).BYTES_PER_ELEMENT) / 4;
  return Array.from({ length: count }, (_, w) => {
    const word = new Uint32Array(length);
    const flip = w === 0 && isSigned ? SIGN : 0;
    for (let i = 0; i < length; i++) word[i] = source[(i + 1) * count - 1 - w]! ^ flip;
    return word;
  });
}

function floatWords({ values, length }: Data): Uint32Array[] {
  const high = new Uint32Array(length);
  const low = new Uint32Array(length);
  const double = new Float64Array(1);
  const bits = wordsOf(double);
  for (let i = 0; i < length; i++) {
    // Adding zero turns -0 into 0.
    double[0] = (values[i] as number) + 0;
    if (Number.isNaN(double[0])) high[i] = ~0;
    else {
      const negative = bits[1]! >> 31;
      high[i] = bits[1]! ^ (negative | SIGN);
      low[i] = bits[0]! ^ negative;
    }
  }
  return [high, low];
}

/** Only the distinct values are read and compared. */
function ranks(column: readonly Data[]): Uint32Array[] {
  const cellIds = new CellIds();
  const distinct: Value[] = [];
  const parts = column.map((data) => {
    const ids = cellIds.idsOf(data, true);
    const read = cellReader(data);
    for (const row of firstRows(ids, distinct.length, cellIds.size)) distinct.push(read(row));
    return ids;
  });
  const rankOfId = new Uint32Array(distinct.length);
  const sorted = distinct.map((_, id) => id).toSorted((a, b) => compareValues(distinct[a]!, distinct[b]!));
  sorted.forEach((id, rank) => (rankOfId[id] = rank));
  return parts.map((ids) => {
    const word = new Uint32Array(ids.length);
    for (let i = 0; i < ids.length; i++) word[i] = rankOfId[ids[i]!]!;
    return word;
  });
}

/** A stable radix sort, which skips the digits that all rows share. */
function sortByWord(order: Uint32Array, word: Uint32Array): Uint32Array {
  const { length } = order;
  let differing = 0;
  for (let i = 1; i < length; i++) differing |= word[i]! ^ word[0]!;
  if (differing === 0) return order;
  let keys = new Uint32Array(length);
  for (let i = 0; i < length; i++) keys[i] = word[order[i]!]!;
  let nextKeys = new Uint32Array(length);
  let nextOrder: Uint32Array = new Uint32Array(length);
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    if (((differing >>> shift) & DIGIT_MASK) === 0) continue;
    const starts = new Uint32Array(DIGIT_MASK + 2);
    for (let i = 0; i < length; i++) starts[((keys[i]! >>> shift) & DIGIT_MASK) + 1]!++;
    for (let digit = 0; digit < DIGIT_MASK; digit++) starts[digit + 1]! += starts[digit]!;
    for (let i = 0; i < length; i++) {
      const at = starts[(keys[i]! >>> shift) & DIGIT_MASK]!++;
      nextKeys[at] = keys[i]!;
      nextOrder[at] = order[i]!;
    }
    [keys, nextKeys, order, nextOrder] = [nextKeys, keys, nextOrder, order];
  }
  return order;
}
