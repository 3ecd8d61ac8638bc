import { type DataType, Schema } from "apache-arrow";
import { ColumnError } from "./column-error.ts";
import { fieldFor, fieldNames, plainType, sameType, typeKey } from "./column-types.ts";

const MOST_CACHED = 512;
const cached = new Map<string, Schema>();
/** A loop asks for the same few schemas again and again: finding one here needs no key. */
const recent: Schema[] = [];
const MOST_RECENT = 8;

/** A schema whose columns may all hold nulls. Equal schemas are usually the same object. */
export function schemaOf(names: readonly string[], types: readonly DataType[]): Schema {
  for (const schema of recent) if (hasColumns(schema, names, types)) return schema;
  const key = JSON.stringify(names) + types.map(typeKey).join(";");
  let schema = cached.get(key);
  if (!schema) {
    refuseRepeats(names);
    schema = new Schema(names.map((name, i) => fieldFor(name, types[i]!)));
    if (cached.size === MOST_CACHED) cached.clear();
    cached.set(key, schema);
  }
  if (recent.unshift(schema) > MOST_RECENT) recent.pop();
  return schema;
}

function hasColumns({ fields }: Schema, names: readonly string[], types: readonly DataType[]): boolean {
  if (fields.length !== names.length) return false;
  for (let i = 0; i < fields.length; i++) {
    if (fields[i]!.name !== names[i] || !sameType(fields[i]!.type, types[i]!)) return false;
  }
  return true;
}

function refuseRepeats(names: readonly string[]): void {
  if (new Set(names).size === names.length) return;
  const name = names.find((candidate, i) => names.indexOf(candidate) < i);
  throw new ColumnError(`Two columns are named ${JSON.stringify(name)}.`, name);
}

const plainSchemas = new WeakMap<Schema, Schema>();

/** The same columns with their plain types, as `schemaOf` gives them. */
export function plainSchema(schema: Schema): Schema {
  let plain = plainSchemas.get(schema);
  if (!plain) {
    const types = schema.fields.map((field) => plainType(field.type));
    plainSchemas.set(schema, (plain = schemaOf(fieldNames(schema.fields), types)));
  }
  return plain;
}
