// A table's columns as Iceberg sees them, each with its field id, and the way there and back for its rows.
import * as arrow from "apache-arrow";
import { type Data, DataType, Field, type RecordBatch, Schema } from "apache-arrow";
import { fieldIdKey } from "../../files/parquet/from-parquet.ts";
import { batchOf } from "../../tables/batch-of.ts";
import { dataOf, nullsOf } from "../../tables/column-layout.ts";
import { childTypes, NULL } from "../../tables/column-types.ts";
import { concatOffsets, itemsOf } from "../../tables/concat-columns.ts";
import { nullColumn } from "../../tables/null-column.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import { takeColumn } from "../../tables/take-column.ts";
import { leafMapping, type Mapping, UnfitTime } from "./leaf-mapping.ts";

export interface TableMapping {
  readonly iceberg: { readonly type: "struct"; readonly fields: readonly object[] };
  readonly lastFieldId: number;
  readonly stored: Schema;
  store(batch: RecordBatch): RecordBatch;
  restore(batch: RecordBatch): RecordBatch;
}

/** Parquet cannot count rows that have no columns, so such a table gets one, of nulls. */
const PLACEHOLDER = schemaOf(["no_columns"], [NULL]);

interface Member extends Mapping {
  readonly id: number;
  readonly field: Field;
  /** The paths of all that lies within it, such as `.b` and `.b.element`. */
  readonly inner: readonly string[];
}

/** The schema is a plain one. */
export function tableMapping(schema: Schema | undefined, counted: readonly string[]): TableMapping {
  const own = schema ?? schemaOf([], []);
  const { fields } = own.fields.length > 0 ? own : PLACEHOLDER;
  // The columns are 1 to n, and what lies within them comes after.
  let lastFieldId = fields.length;
  const columns = namedApart(
    fields.map(({ name, type }, at) =>
      inColumn(name, () => memberOf(name, at + 1, type, counted.includes(name), () => ++lastFieldId)),
    ),
  );
  const stored = new Schema(columns.map(({ field }) => field));
  return {
    iceberg: icebergStruct(columns),
    lastFieldId,
    stored,
    store({ data: { children, length } }) {
      const store = (column: Member, at: number): Data =>
        inColumn(fields[at]!.name, () => column.store(children[at] ?? nullColumn(NULL, length)));
      return batchOf(stored, columns.map(store), length);
    },
    restore({ data: { children, length } }) {
      const restored = own.fields.map((_, at) => columns[at]!.restore(children[at]!));
      return batchOf(own, restored, length);
    },
  };
}

function inColumn<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof UnfitTime) throw Object.assign(cause, { column: name });
    throw new Error(`column ${JSON.stringify(name)}: ${(cause as Error).message}`, { cause });
  }
}

function memberOf(name: string, id: number, type: DataType, counted: boolean, nextId: () => number): Member {
  const mapping = mappingOf(type, (inner, innerType) =>
    memberOf(inner, nextId(), innerType, counted, nextId),
  );
  const { iceberg, stored, store, restore } = mapping ?? leafMapping(type, counted);
  const inner = mapping?.members.flatMap(pathsOf).map((path) => `.${path}`) ?? [];
  const field = new Field(name, stored, true, new Map([[fieldIdKey, String(id)]]));
  return { id, field, inner, iceberg, stored, store, restore };
}

function pathsOf({ field: { name }, inner }: Member): string[] {
  return [name, ...inner.map((path) => name + path)];
}

/** Readers know a field by its path with dots, so `a.b` beside a struct `a` that has `b` is stored as `a.b_`. */
function namedApart(members: readonly Member[]): Member[] {
  const taken = new Set<string>();
  const apart = [...members];
  for (const [at, member] of [...members.entries()].toSorted(
    ([, a], [, b]) => a.field.name.length - b.field.name.length,
  )) {
    let renamed = member;
    while (pathsOf(renamed).some((path) => taken.has(path)))
      renamed = { ...member, field: member.field.clone({ name: `${renamed.field.name}_` }) };
    for (const path of pathsOf(renamed)) taken.add(path);
    apart[at] = renamed;
  }
  return apart;
}

/** Undefined for a type that holds no others. */
function mappingOf(
  type: DataType,
  member: (name: string, type: DataType) => Member,
): (Mapping & { readonly members: readonly Member[] }) | undefined {
  if (DataType.isStruct(type) && type.children.length > 0) {
    const members = namedApart(type.children.map((field) => member(field.name, field.type)));
    const stored = new arrow.Struct(members.map(({ field }) => field));
    return { members, iceberg: icebergStruct(members), ...recordMapping(type, stored, members) };
  }
  if (DataType.isMap(type)) {
    const [keyType, valueType] = childTypes(type.childType);
    const [key, value] = [member("key", keyType!), member("value", valueType!)];
    const entry = new arrow.Struct([key.field.clone({ nullable: false }), value.field]);
    const iceberg = {
      type: "map",
      "key-id": key.id,
      key: key.iceberg,
      "value-id": value.id,
      "value-required": false,
      value: value.iceberg,
    };
    const stored = new arrow.Map_(new Field("entries", entry as arrow.Map_["childType"], false));
    return {
      members: [key, value],
      iceberg,
      ...listMapping(type, stored, recordMapping(type.childType, entry, [key, value])),
    };
  }
  if (!DataType.isList(type) && !DataType.isFixedSizeList(type)) return undefined;
  const item = member("element", childTypes(type)[0]!);
  const iceberg = { type: "list", "element-id": item.id, "element-required": false, element: item.iceberg };
  return { members: [item], iceberg, ...listMapping(type, new arrow.List(item.field), item) };
}

type Conversion = Omit<Mapping, "iceberg">;

function icebergStruct(members: readonly Member[]): TableMapping["iceberg"] {
  const fields = members.map(({ id, field, iceberg }) => ({
    id,
    name: field.name,
    required: false,
    type: iceberg,
  }));
  return { type: "struct", fields };
}

function recordMapping(type: DataType, stored: DataType, members: readonly Conversion[]): Conversion {
  const convert = (to: DataType, way: "store" | "restore") => (data: Data) =>
    dataOf(to, data.length, nullsOf(data), {
      children: members.map((each, at) => each[way](data.children[at]!)),
    });
  return { stored, store: convert(stored, "store"), restore: convert(type, "restore") };
}

function listMapping(type: DataType, stored: DataType, item: Conversion): Conversion {
  const convert = (to: DataType, data: Data, items: Data): Data =>
    dataOf(to, data.length, nullsOf(data), {
      offsets: concatOffsets([data], data.length),
      children: [items],
    });
  return {
    stored,
    store: (data) => convert(stored, data, item.store(itemsOf(data))),
    restore(data) {
      const items = item.restore(itemsOf(data));
      return DataType.isFixedSizeList(type) ? fixedSizeList(type, data, items) : convert(type, data, items);
    },
  };
}

/** A null list comes back without items, but takes up as many as any other. */
function fixedSizeList(type: arrow.FixedSizeList, data: Data, items: Data): Data {
  const positions = new Int32Array(data.length * type.listSize);
  for (let at = 0, next = 0; at < positions.length; at++) {
    positions[at] = data.getValid(Math.floor(at / type.listSize)) ? next++ : -1;
  }
  return dataOf(type, data.length, nullsOf(data), { children: [takeColumn(items, positions, true)] });
}
