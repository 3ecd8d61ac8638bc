// JavaScript values as JSON that keeps their types. Whatever is not plain JSON is a list that begins with a tag.
// Objects are numbered as they are met, and one that is met again is `["same", number]`, so that it stays shared.
import { Table, tableToIPC } from "apache-arrow";
import { toBase64 } from "../../tables/base64.ts";
import { Day, Decimal, Timestamp } from "../../tables/value.ts";
import { nameOfType } from "../python/type-names.ts";
import { jsonTextsOf, typesOf } from "../variable-types.ts";
import type { Places } from "./places.ts";
import { typedArrays } from "./typed-arrays.ts";

export type Saved = null | boolean | number | string | readonly Saved[];

export interface SaverOptions {
  /** The objects of the loops around, which will be there when the values are restored, and so are referred to. */
  readonly outer?: Places | undefined;
  /** Refuses as soon as the text is sure to be longer. */
  readonly limit?: number | undefined;
  /** The typed arrays to save as views of others. */
  readonly shared?: ReadonlyMap<ArrayBufferView, ArrayBufferView>;
}

export class Saver {
  /** The typed arrays that it has met. */
  readonly arrays: ArrayBufferView[] = [];
  readonly #options: SaverOptions;
  readonly #numbers = new Map<unknown, number>();
  readonly #within = new Set<unknown>();
  #size = 0;

  constructor(options: SaverOptions = {}) {
    this.#options = options;
  }

  /** After a failure, it is as if the value had never been met. */
  save(value: unknown): Saved {
    const before = this.#numbers.size;
    try {
      return this.#save(value);
    } catch (error) {
      for (const [object, number] of this.#numbers) if (number >= before) this.#numbers.delete(object);
      this.#within.clear();
      throw error;
    }
  }

  #count(characters: number): void {
    const { limit = Infinity } = this.#options;
    if ((this.#size += characters) > limit)
      throw new RangeError(`encoded, it takes the loop's variables over the limit of ${limit} bytes`);
  }

  #save(value: unknown): Saved {
    this.#count(typeof value === "string" ? value.length : 2);
    if (value === null || typeof value === "boolean" || typeof value === "string") return value;
    if (value === undefined) return ["undefined"];
    if (typeof value === "bigint") return ["bigint", String(value)];
    if (typeof value === "number") {
      if (Object.is(value, -0)) return ["number", "-0"];
      return Number.isFinite(value) ? value : ["number", String(value)];
    }
    if (typeof value !== "object") throw new TypeError(`it holds a ${typeof value}`);
    if (this.#within.has(value)) throw new TypeError("it contains itself");
    const number = this.#numbers.get(value);
    if (number !== undefined) return ["same", number];
    this.#numbers.set(value, this.#numbers.size);

    const { outer, limit } = this.#options;
    const outerPath = outer?.pathOf(value);
    // The copy serves once the loop has ended, and is read without the loops around it.
    if (outerPath) return ["outer", outerPath, new Saver({ limit }).save(value)];
    const saved = this.#saveObject(value);
    const types = typesOf(value);
    if (!types) return saved;
    const texts = Object.entries(jsonTextsOf(value) ?? {});
    return ["typed", [...types].map(([name, type]) => [name, nameOfType(type)]), saved, texts];
  }

  #saveObject(value: object): Saved {
    if (value instanceof Decimal) return ["decimal", String(value.unscaled), value.scale];
    if (value instanceof Timestamp) return ["timestamp", String(value.nanoseconds), value.zone];
    if (value instanceof Date) return [value instanceof Day ? "day" : "date", String(value.getTime())];
    if (value instanceof Table) return ["table", this.#bytes(tableToIPC(value))];
    if (ArrayBuffer.isView(value) && !(value instanceof DataView)) return this.#typedArray(value);
    // By prototype, since a subclass would come back without its methods.
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype === Array.prototype) return this.#array(value as unknown[]);
    if (prototype === Set.prototype) return this.#list("set", value, value as Set<unknown>);
    if (prototype === Map.prototype)
      return this.#list("map", value, [...(value as Map<unknown, unknown>)].flat());
    if (prototype !== null && prototype !== Object.prototype)
      throw new TypeError(`it holds an instance of ${value.constructor.name}`);
    if (
      Object.getOwnPropertySymbols(value).some((key) =>
        Object.prototype.propertyIsEnumerable.call(value, key),
      )
    )
      throw new TypeError("it holds an object with a symbol for a key");
    return this.#list(prototype ? "object" : "bare", value, Object.entries(value).flat());
  }

  /** One with holes, or with named properties as a match has, is kept by its keys. */
  #array(array: unknown[]): Saved {
    const isPlain =
      Object.values(array).length === array.length && array.findIndex((_, at) => !(at in array)) < 0;
    if (isPlain) return this.#list("array", array, array);
    return this.#list("keyed", array, [...Object.entries(array).flat(), "length", array.length]);
  }

  #list(tag: string, value: object, items: Iterable<unknown>): Saved {
    this.#within.add(value);
    const saved = [tag, Array.from(items, (item) => this.#save(item))];
    this.#within.delete(value);
    return saved;
  }

  #typedArray(array: ArrayBufferView): Saved {
    const kind = Object.entries(typedArrays).find(([, each]) => array instanceof each)?.[0];
    if (!kind) throw new TypeError(`it holds an instance of ${array.constructor.name}`);
    const tag = array.constructor.name === "Buffer" ? "Buffer" : kind;
    const { buffer, byteOffset, byteLength } = array;
    this.arrays.push(array);
    const memory = this.#options.shared?.get(array);
    if (memory) return ["view", tag, this.#save(memory), byteOffset - memory.byteOffset, byteLength];
    return [tag, this.#bytes(new Uint8Array(buffer, byteOffset, byteLength))];
  }

  #bytes(bytes: Uint8Array): string {
    this.#count((bytes.length * 4) / 3);
    return toBase64(bytes);
  }
}
