import { type Data, DataType, Type } from "apache-arrow";
import { ColumnError, MixError, OverflowError } from "./column-error.ts";
import {
  bitmapOf,
  checkedOffset,
  dataOf,
  FEW,
  NO_NULLS,
  type Nulls,
  nullsWhere,
  setBit,
} from "./column-layout.ts";
import {
  BINARY,
  BOOL,
  childTypes,
  isJson,
  listOf,
  mapOf,
  NULL,
  plainType,
  sameType,
  structOf,
} from "./column-types.ts";
import { dayColumn, timestampColumn } from "./date-column.ts";
import { fromArrow } from "./from-arrow.ts";
import { jsonColumn } from "./json-column.ts";
import { nullColumn } from "./null-column.ts";
import { numberColumn, plainNumberColumn } from "./number-column.ts";
import { fieldOf, keysOf } from "./records.ts";
import { textColumn } from "./text-column.ts";
import { describeValue, INTEGERS, Kind, kindOf } from "./value-kind.ts";

type Cells<T> = readonly (T | null | undefined)[];

const NUMBERS = INTEGERS | Kind.float | Kind.decimal;
/** The kinds whose mixes are `json`. Were numbers among them, an object would let them in beside text. */
const MIXABLE = Kind.null | Kind.text | Kind.list | Kind.struct | Kind.map;
/** Few values nest this deep, so only those are searched for cycles. */
const SUSPECT_DEPTH = 4;

/**
 * A column of exactly these values: of the hinted type if they all fit it, else of an inferred one.
 * Lists, objects and text that do not share one shape are `json`. Throws a `ColumnError` when no type holds them.
 */
export function columnOf(values: readonly unknown[], hint?: DataType): Data {
  return inferred(values, hint, MIXABLE);
}

/** The same for values that were written out, which are also `json` where they mix kinds, as "scale" and 0.1 do. */
export function mixedColumnOf(values: readonly unknown[]): Data {
  return inferred(values, undefined, ~0);
}

/** A mix is `json` if all its values are of the `mixable` kinds. */
function inferred(values: readonly unknown[], hint: DataType | undefined, mixable: number): Data {
  const walk = { depth: 0, found: { reordered: false } };
  try {
    const column = build(values, hint && plainType(hint), walk);
    // A struct has one order of keys. It is still better than a refusal.
    return (walk.found.reordered && jsonIfAble(values)) || column;
  } catch (error) {
    if (!(error instanceof MixError) || !values.every((value) => kindOf(value) & mixable)) throw error;
    return jsonInstead(values, error);
  }
}

interface Walk {
  readonly depth: number;
  readonly found: { reordered: boolean };
}

/** For values that share no other type, as `mix` tells. */
function jsonInstead(values: readonly unknown[], mix: MixError): Data {
  try {
    return jsonColumn(values);
  } catch (error) {
    throw isMisfit(error) ? new ColumnError(`${mix.message}, and ${error.message}`) : error;
  }
}

function jsonIfAble(values: readonly unknown[]): Data | undefined {
  try {
    return jsonColumn(values);
  } catch (error) {
    if (isMisfit(error)) return undefined;
    throw error;
  }
}

function isMisfit(error: unknown): error is ColumnError {
  return error instanceof ColumnError && !(error instanceof OverflowError);
}

function build(values: readonly unknown[], hint: DataType | undefined, walk: Walk): Data {
  const { length } = values;
  // One value that fits decides for all, as it would in a batch of its own.
  if (isJson(hint) && values.some((value) => kindOf(value) !== Kind.null && jsonIfAble([value])))
    return jsonColumn(values);
  const quick = length > FEW && typeof values[0] === "number" && plainNumberColumn(values, hint);
  if (quick) return quick;
  let kinds = 0;
  for (let i = 0; i < length; i++) kinds |= kindOf(values[i]);
  const hasNulls = kinds & Kind.null;
  kinds &= ~Kind.null;
  if (kinds === 0) return nullColumn(hint && hint.typeId !== Type.Union ? hint : NULL, length);
  const nulls = hasNulls
    ? nullsWhere(length, (i) => values[i] === null || values[i] === undefined)
    : NO_NULLS;
  if (!(kinds & ~NUMBERS))
    return numberColumn(values as Cells<number>, kinds, nulls, hint) ?? refuseMix(values);
  switch (kinds) {
    case Kind.text:
      return textColumn(values as Cells<string>, nulls);
    case Kind.boolean:
      return booleanColumn(values, nulls);
    case Kind.binary:
      return binaryColumn(values as Cells<Uint8Array>, nulls, hint);
    case Kind.day:
      return dayColumn(values as Cells<Date>, nulls, hint);
    case Kind.timestamp:
      return timestampColumn(values as Cells<Date>, nulls, hint);
    default:
      return nestedColumn(values, kinds, nulls, hint, walk);
  }
}

function refuseMix(values: readonly unknown[]): never {
  const present = values.filter((value) => value !== null && value !== undefined);
  const find = (kinds: number): unknown => present.find((value) => kindOf(value) & kinds);
  const kind = kindOf(present[0]);
  const other =
    kind & NUMBERS ? find(~NUMBERS) : ((kind & MIXABLE ? find(~MIXABLE) : undefined) ?? find(~kind));
  if (other !== undefined)
    throw new MixError(`${describeValue(present[0])} and ${describeValue(other)} cannot share a column`);
  const exact = describeValue(find(Kind.bigInteger | Kind.decimal));
  throw new MixError(
    `${exact} and a float (${String(find(Kind.float))}) cannot share a column without rounding`,
  );
}

function booleanColumn(values: readonly unknown[], nulls: Nulls): Data {
  const bits = bitmapOf(values.length);
  for (let i = 0; i < values.length; i++) if (values[i]) setBit(bits, i);
  return dataOf(BOOL, values.length, nulls, { values: bits });
}

function offsetsOf(cells: Cells<ArrayLike<unknown>>): Int32Array {
  const offsets = new Int32Array(cells.length + 1);
  for (let i = 0; i < cells.length; i++)
    offsets[i + 1] = checkedOffset(offsets[i]! + (cells[i]?.length ?? 0));
  return offsets;
}

function binaryColumn(cells: Cells<Uint8Array>, nulls: Nulls, hint: DataType | undefined): Data {
  const isFixed =
    DataType.isFixedSizeBinary(hint) && cells.every((cell) => !cell || cell.length === hint.byteWidth);
  const offsets = isFixed ? undefined : offsetsOf(cells);
  const start = (i: number): number => (isFixed ? i * hint.byteWidth : offsets![i]!);
  const values = new Uint8Array(start(cells.length));
  cells.forEach((cell, i) => cell && values.set(cell, start(i)));
  return dataOf(isFixed ? hint : BINARY, cells.length, nulls, { offsets, values });
}

function nestedColumn(
  values: readonly unknown[],
  kinds: number,
  nulls: Nulls,
  hint: DataType | undefined,
  walk: Walk,
): Data {
  if (kinds !== Kind.list && kinds & ~(Kind.struct | Kind.map)) refuseMix(values);
  const cells = Array.from(values as Cells<object>, (cell) => cell && fromArrow(cell));
  if (walk.depth === SUSPECT_DEPTH) refuseCycles(cells, new Set());
  const inner = { ...walk, depth: walk.depth + 1 };
  if (kinds === Kind.list) return listColumn(cells as Cells<unknown[]>, nulls, hint, inner);
  if (kinds & Kind.map) return mapColumn(cells, nulls, hint, inner);
  if (DataType.isMap(hint) && hint.keyType.typeId === Type.Utf8) {
    try {
      return mapColumn(cells, nulls, hint, inner);
    } catch (error) {
      // A map's values share one type. A struct's need not.
      if (!(error instanceof ColumnError)) throw error;
    }
  }
  return structColumn(cells, nulls, hint, inner);
}

function refuseCycles(value: unknown, around: Set<unknown>): void {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return;
  if (around.has(value)) throw new ColumnError("a value that contains itself cannot be kept in a column");
  around.add(value);
  const parts: unknown[] = value instanceof Map ? [...value] : Object.values(fromArrow(value));
  for (const part of parts) refuseCycles(part, around);
  around.delete(value);
}

/** Keeps the hint's own object where it can, so that schemas are found without comparing types. */
function preferring(hint: DataType | undefined, type: DataType): DataType {
  return hint && sameType(hint, type) ? hint : type;
}

function listColumn(lists: Cells<unknown[]>, nulls: Nulls, hint: DataType | undefined, walk: Walk): Data {
  const isFixed =
    DataType.isFixedSizeList(hint) && lists.every((list) => !list || list.length === hint.listSize);
  const items: unknown[] = [];
  for (const list of lists) {
    const size = isFixed ? hint.listSize : (list?.length ?? 0);
    for (let i = 0; i < size; i++) items.push(list?.[i]);
  }
  const itemHint = hint && hint.typeId !== Type.Struct ? childTypes(hint)[0] : undefined;
  const child = build(items, itemHint, walk);
  const parts = { offsets: isFixed ? undefined : offsetsOf(lists), children: [child] };
  // A map whose keys are not text is read as a list of entries, and comes back as one.
  const fits = itemHint && sameType(itemHint, child.type) && !(DataType.isMap(hint) && hasNullKey(child));
  if (fits && (isFixed || hint!.typeId === Type.List || hint!.typeId === Type.Map))
    return dataOf(hint!, lists.length, nulls, parts);
  if (isFixed) return listColumn(lists, nulls, listOf(itemHint!), walk);
  return dataOf(listOf(child.type), lists.length, nulls, parts);
}

function hasNullKey(entries: Data): boolean {
  return entries.children[0]!.nullCount > 0;
}

function structColumn(records: Cells<object>, nulls: Nulls, hint: DataType | undefined, walk: Walk): Data {
  const hints = DataType.isStruct(hint) ? hint.children : [];
  const names = keysOf(records, hints);
  if (!haveOneOrder(records, names)) walk.found.reordered = true;
  const children = names.map((name) => {
    const fieldHint = hints.find((field) => field.name === name)?.type as DataType | undefined;
    return build(fieldOf(records, name), fieldHint, walk);
  });
  const type = structOf(
    names,
    children.map((child) => child.type),
  );
  return dataOf(preferring(hint, type), records.length, nulls, { children });
}

/** Refuses records that lack one of the keys, since a struct would give it to them. */
function haveOneOrder(records: Cells<object>, names: readonly string[]): boolean {
  let first: string[] | undefined;
  let isOne = true;
  for (const record of records) {
    if (!record) continue;
    const keys = Object.keys(record);
    if (keys.length < names.length) {
      const absent = names.find((name) => !keys.includes(name));
      throw new MixError(`only some of its objects have the key ${JSON.stringify(absent)}`);
    }
    first ??= keys;
    isOne &&= first.every((key, i) => key === keys[i]);
  }
  return isOne;
}

function mapColumn(maps: Cells<object>, nulls: Nulls, hint: DataType | undefined, walk: Walk): Data {
  const lists = maps.map((map): [unknown, unknown][] =>
    map instanceof Map ? [...map] : Object.entries(map ?? {}),
  );
  const entries = lists.flat();
  const hints = DataType.isMap(hint) ? childTypes(hint.childType) : [];
  const children = [0, 1].map((side) =>
    build(
      entries.map((entry) => entry[side]),
      hints[side],
      walk,
    ),
  );
  const type = mapOf(children[0]!.type, children[1]!.type);
  const child = dataOf(type.childType, entries.length, NO_NULLS, { children });
  if (hasNullKey(child)) throw new ColumnError("a Map with a null key cannot be kept in a column");
  return dataOf(preferring(hint, type), maps.length, nulls, { offsets: offsetsOf(lists), children: [child] });
}
