// Arrow types as text, which Python keeps beside a column and hands back with its cells.
import { type DataType, Table, tableToIPC } from "apache-arrow";
import { BOOL, FLOAT64, INT32, INT64, TEXT, typeKey } from "../../tables/column-types.ts";
import { readIpcSchema } from "../../tables/read-ipc.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import { fromBase64, toBase64 } from "../../tables/base64.ts";

const COMMON = new Map<string, DataType>([BOOL, FLOAT64, INT32, INT64, TEXT].map((t) => [typeKey(t), t]));
const MOST_CACHED = 512;
const names = new Map<string, string>();
const types = new Map<string, DataType>();

/** The type in words, and for an uncommon one `#` and an IPC schema, which another process can read too. */
export function nameOfType(type: DataType): string {
  const key = typeKey(type);
  if (COMMON.has(key)) return key;
  return cached(names, key, () => `${key}#${toBase64(tableToIPC(new Table(schemaOf([""], [type]))))}`);
}

export function typeNamed(name: string): DataType {
  const read = (): DataType =>
    readIpcSchema(fromBase64(name.slice(name.lastIndexOf("#") + 1))).fields[0]!.type as DataType;
  return COMMON.get(name) ?? cached(types, name, read);
}

function cached<T>(cache: Map<string, T>, key: string, make: () => T): T {
  let value = cache.get(key);
  if (value === undefined) {
    if (cache.size === MOST_CACHED) cache.clear();
    cache.set(key, (value = make()));
  }
  return value;
}
