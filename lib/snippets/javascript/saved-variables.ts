// JavaScript variables as JSON that keeps their types. Whatever is not plain JSON is a list that begins with a tag.
// Objects are numbered as they are met, and one that is met again is `["same", number]`, so that it stays shared.
import { Table, tableToIPC } from "apache-arrow";
import type { Variables } from "../host.ts";
import { Opaque } from "../../tables/opaque.ts";
import { readIpc } from "../../tables/read-ipc.ts";
import { tableOf } from "../../tables/table-of.ts";
import { toJson } from "../../tables/to-json.ts";
import { Day, Decimal, Timestamp } from "../../tables/value.ts";
import { fromBase64, toBase64 } from "../../tables/base64.ts";

type Saved = null | boolean | number | string | readonly Saved[];

/** The objects met so far, with their numbers, and those that are being saved. */
interface Met {
  readonly numbers: Map<unknown, number>;
  readonly within: Set<unknown>;
}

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
  const met: Met = { numbers: new Map(), within: new Set() };
  const saved = Object.entries(variables).map(([name, value]) => {
    try {
      return [name, save(value, met)];
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new Error(`the variable ${JSON.stringify(name)} cannot be stored: ${reason}`, { cause });
    }
  });
  return JSON.stringify(Object.fromEntries(saved));
}

/** For variables that are only to be shown: one that cannot be kept becomes a description. */
export function saveForShow(variables: Variables): string {
  const numbers = new Map<unknown, number>();
  const saved = Object.entries(variables).map(([name, value]) => {
    const before = numbers.size;
    try {
      return [name, save(value, { numbers, within: new Set() })];
    } catch {
      for (const [object, number] of numbers) if (number >= before) numbers.delete(object);
      const shown = toJson(value);
      return [name, ["opaque", typeof shown === "string" ? shown : JSON.stringify(shown)]];
    }
  });
  return JSON.stringify(Object.fromEntries(saved));
}

export function restoreVariables(text: string): Variables {
  const saved = Object.entries(JSON.parse(text) as Record<string, Saved>);
  const objects: unknown[] = [];
  return Object.fromEntries(saved.map(([name, value]) => [name, restore(value, objects)]));
}

function save(value: unknown, met: Met): Saved {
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
  const { numbers, within } = met;
  if (within.has(value)) throw new TypeError("it contains itself");
  const number = numbers.get(value);
  if (number !== undefined) return ["same", number];
  numbers.set(value, numbers.size);

  if (value instanceof Decimal) return ["decimal", String(value.unscaled), value.scale];
  if (value instanceof Timestamp) return ["timestamp", String(value.nanoseconds), value.zone];
  if (value instanceof Date) return [value instanceof Day ? "day" : "date", String(value.getTime())];
  if (value instanceof Table) return ["table", toBase64(tableToIPC(value))];
  for (const [name, kind] of Object.entries(typedArrays)) {
    if (!(value instanceof kind)) continue;
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    return [value.constructor.name === "Buffer" ? "Buffer" : name, toBase64(bytes)];
  }

  const list = (tag: string, items: Iterable<unknown>): Saved => {
    within.add(value);
    const saved = [tag, Array.from(items, (item) => save(item, met))];
    within.delete(value);
    return saved;
  };
  // By prototype, since a subclass would come back without its methods.
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Array.prototype) return list("array", value as unknown[]);
  if (prototype === Set.prototype) return list("set", value as Set<unknown>);
  if (prototype === Map.prototype) return list("map", [...(value as Map<unknown, unknown>)].flat());
  if (prototype === null || prototype === Object.prototype)
    return list(prototype ? "object" : "bare", Object.entries(value).flat());
  throw new TypeError(`it holds an instance of ${value.constructor.name}`);
}

function restore(saved: Saved, objects: unknown[]): unknown {
  if (typeof saved !== "object" || saved === null) return saved;
  const [tag, first] = saved;
  if (tag === "undefined") return undefined;
  if (tag === "bigint") return BigInt(first as string);
  if (tag === "number") return Number(first);
  if (tag === "opaque") return new Opaque(first as string);
  if (tag === "same") return objects[first as number];
  const number = objects.push(undefined) - 1;
  return (objects[number] = restoreObject(saved, objects));
}

function restoreObject(saved: readonly Saved[], objects: unknown[]): unknown {
  const [tag, first, second] = saved as readonly [string, string, Saved];
  const items = (): unknown[] => (saved[1] as readonly Saved[]).map((item) => restore(item, objects));
  const pairs = (): [string, unknown][] =>
    items().flatMap((item, index, all) => (index % 2 === 0 ? [[item as string, all[index + 1]]] : []));
  const restorers: Record<string, () => unknown> = {
    decimal: () => new Decimal(BigInt(first), second as number),
    timestamp: () => new Timestamp(BigInt(first), second as string | null),
    day: () => new Day(Number(first)),
    date: () => new Date(Number(first)),
    table: () => tableOf(readIpc(fromBase64(first))),
    Buffer: () => Buffer.from(first, "base64"),
    array: items,
    set: () => new Set(items()),
    map: () => new Map(pairs()),
    object: () => Object.fromEntries(pairs()),
    bare: () => Object.setPrototypeOf(Object.fromEntries(pairs()), null) as object,
  };
  if (Object.hasOwn(restorers, tag)) return restorers[tag]?.();
  if (Object.hasOwn(typedArrays, tag)) return new typedArrays[tag as "Int8Array"](fromBase64(first).buffer);
  throw new TypeError(`a stored variable has the unknown type ${JSON.stringify(tag)}`);
}
