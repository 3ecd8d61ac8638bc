// Reads what saver.ts writes.
import { fromBase64 } from "../../tables/base64.ts";
import { Opaque } from "../../tables/opaque.ts";
import { readIpc } from "../../tables/read-ipc.ts";
import { tableOf } from "../../tables/table-of.ts";
import { Day, Decimal, Timestamp } from "../../tables/value.ts";
import { typeNamed } from "../python/type-names.ts";
import { withTypes } from "../variable-types.ts";
import type { Path, Places } from "./places.ts";
import type { Saved } from "./saver.ts";
import { typedArrays } from "./typed-arrays.ts";

export class Restorer {
  /** Store formats 1 and 2 note where `initialization` had made an object. These are the ones with a name. */
  readonly noted = new Map<string, object>();
  readonly #outer: Places | undefined;
  readonly #objects: unknown[] = [];

  constructor(outer?: Places) {
    this.#outer = outer;
  }

  restore(saved: Saved): unknown {
    if (typeof saved !== "object" || saved === null) return saved;
    const [tag, first] = saved;
    if (tag === "undefined") return undefined;
    if (tag === "bigint") return BigInt(first as string);
    if (tag === "number") return Number(first);
    if (tag === "opaque") return new Opaque(first as string);
    if (tag === "same") return this.#objects[first as number];
    const number = this.#objects.push(undefined) - 1;
    return (this.#objects[number] = this.#object(saved));
  }

  #object(saved: readonly Saved[]): object {
    const [tag, first, second] = saved as readonly [string, string, Saved];
    const items = (): unknown[] => (saved[1] as readonly Saved[]).map((item) => this.restore(item));
    const pairs = (): [string, unknown][] =>
      items().flatMap((item, index, all) => (index % 2 === 0 ? [[item as string, all[index + 1]]] : []));
    switch (tag) {
      case "decimal":
        return new Decimal(BigInt(first), second as number);
      case "timestamp":
        return new Timestamp(BigInt(first), second as string | null);
      case "day":
        return new Day(Number(first));
      case "date":
        return new Date(Number(first));
      case "table":
        return tableOf(readIpc(fromBase64(first)));
      case "array":
        return items();
      case "keyed":
        return Object.assign([], Object.fromEntries(pairs()));
      case "set":
        return new Set(items());
      case "map":
        return new Map(pairs());
      case "object":
        return Object.fromEntries(pairs());
      case "bare":
        return Object.setPrototypeOf(Object.fromEntries(pairs()), null) as object;
      case "outer":
        return this.#outer?.at(saved[1] as Path) ?? (new Restorer().restore(second) as object);
      case "initial": {
        const [[name, ...within], object] = [saved[1] as Path, this.#object(second as Saved[])];
        if (within.length === 0) this.noted.set(name, object);
        return object;
      }
      case "typed": {
        const types = (saved[1] as [string, string][]).map(
          ([name, type]) => [name, typeNamed(type)] as const,
        );
        const texts = Object.fromEntries((saved[3] ?? []) as [string, string][]);
        return withTypes(this.#object(second as Saved[]), Object.fromEntries(types), texts);
      }
      case "view": {
        const { buffer, byteOffset } = this.restore(second) as ArrayBufferView<ArrayBuffer>;
        return arrayOn(first, buffer, byteOffset + (saved[3] as number), saved[4] as number);
      }
      default: {
        if (tag !== "Buffer" && !Object.hasOwn(typedArrays, tag))
          throw new TypeError(`a stored variable has the unknown type ${JSON.stringify(tag)}`);
        const { buffer, byteOffset, length } = fromBase64(first);
        return arrayOn(tag, buffer, byteOffset, length);
      }
    }
  }
}

function arrayOn(tag: string, buffer: ArrayBuffer, offset: number, bytes: number): object {
  if (tag === "Buffer") return Buffer.from(buffer, offset, bytes);
  const kind = typedArrays[tag as "Int8Array"];
  return new kind(buffer, offset, bytes / kind.BYTES_PER_ELEMENT);
}
