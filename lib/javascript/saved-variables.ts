// JavaScript variables as JSON that keeps their types. Whatever is not plain JSON is a list that begins with a tag.
import { Table, tableToIPC } from "apache-arrow";
import { Opaque, type Variables } from "../snippets/host.ts";
import { readIpc } from "../tables/read-ipc.ts";
import { tableOf } from "../tables/table-of.ts";
import { toJson } from "../tables/to-json.ts";
import { Day, Decimal, Timestamp } from "../tables/value.ts";

type Saved = null | boolean | number | string | readonly Saved[];

const typedArrays = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};

export function saveVariables(variables: Variables): string {
  const saved = Object.entries(variables).map(([name, value]) => {
    try {
      return [name, save(value, new Set())];
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new Error(`the variable ${JSON.stringify(name)} cannot be stored: ${reason}`, { cause });
    }
  });
  return JSON.stringify(Object.fromEntries(saved));
}

/** For variables that are only to be shown: one that cannot be kept becomes a description. */
export function saveForShow(variables: Variables): string {
  const saved = Object.entries(variables).map(([name, value]) => {
    try {
      return [name, save(value, new Set())];
    } catch {
      const shown = toJson(value);
      return [name, ["opaque", typeof shown === "string" ? shown : JSON.stringify(shown)]];
    }
  });
  return JSON.stringify(Object.fromEntries(saved));
}

export function restoreVariables(text: string): Variables {
  const saved = Object.entries(JSON.parse(text) as Record<string, Saved>);
  return Object.fromEntries(saved.map(([name, value]) => [name, restore(value)]));
}

function save(value: unknown, within: Set<unknown>): Saved {
  if (value === null || typeof value === "boolean" || typeof value === "string") return value;
  if (value === undefined) return ["undefined"];
  if (typeof value === "bigint") return ["bigint", String(value)];
  if (typeof value === "number") {
    return Object.is(value, -0)
      ? ["number", "-0"]
      : Number.isFinite(value)
        ? value
        : ["number", String(value)];
  }
  if (typeof value !== "object") throw new TypeError(`it holds a ${typeof value}`);
  if (value instanceof Decimal) return ["decimal", String(value.unscaled), value.scale];
  if (value instanceof Timestamp) return ["timestamp", String(value.nanoseconds), value.zone];
  if (value instanceof Date) return [value instanceof Day ? "day" : "date", String(value.getTime())];
  if (value instanceof Table) return ["table", toBase64(tableToIPC(value))];
  for (const [name, kind] of Object.entries(typedArrays)) {
    if (value instanceof kind)
      return [name, toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength))];
  }

  if (within.has(value)) throw new TypeError("it contains itself");
  const list = (tag: string, items: Iterable<unknown>): Saved => {
    within.add(value);
    const saved = [tag, Array.from(items, (item) => save(item, within))];
    within.delete(value);
    return saved;
  };
  if (Array.isArray(value)) return list("array", value);
  if (value instanceof Set) return list("set", value);
  if (value instanceof Map) return list("map", [...value].flat());
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === null || prototype === Object.prototype)
    return list("object", Object.entries(value).flat());
  throw new TypeError(`it holds an instance of ${value.constructor.name}`);
}

function restore(saved: Saved): unknown {
  if (typeof saved !== "object" || saved === null) return saved;
  const [tag, first, second] = saved as readonly [string, string, Saved];
  const items = (): unknown[] => (saved[1] as readonly Saved[]).map(restore);
  const pairs = (): [string, unknown][] =>
    items().flatMap((item, index, all) => (index % 2 === 0 ? [[item as string, all[index + 1]]] : []));
  const restorers: Record<string, () => unknown> = {
    undefined: () => undefined,
    bigint: () => BigInt(first),
    number: () => Number(first),
    decimal: () => new Decimal(BigInt(first), second as number),
    timestamp: () => new Timestamp(BigInt(first), second as string | null),
    day: () => new Day(Number(first)),
    date: () => new Date(Number(first)),
    table: () => tableOf(readIpc(fromBase64(first))),
    opaque: () => new Opaque(first),
    array: items,
    set: () => new Set(items()),
    map: () => new Map(pairs()),
    object: () => Object.fromEntries(pairs()),
  };
  if (Object.hasOwn(restorers, tag)) return restorers[tag]?.();
  if (Object.hasOwn(typedArrays, tag)) return new typedArrays[tag as "Int8Array"](fromBase64(first).buffer);
  throw new TypeError(`a stored variable has the unknown type ${JSON.stringify(tag)}`);
}

function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192)
    text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(text);
}

function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}
