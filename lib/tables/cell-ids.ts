import { type Data, Type } from "apache-arrow";
import { cellReader } from "./cell-reader.ts";
import { claimMemory } from "./claim-memory.ts";
import { FEW, hasBit, validityOf, wordsOf } from "./column-layout.ts";
import { isJson, typeKey } from "./column-types.ts";
import { PairTable } from "./pair-table.ts";
import { plainColumn } from "./plain-column.ts";
import { TextBytes, TextTable } from "./text-table.ts";
import { Decimal, nanosecondsOf, type Value } from "./value.ts";

const ENTRY_BYTES = 64;
const encoder = new TextEncoder();
const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);

/**
 * Numbers the distinct values of one column from 0, in first-seen order, over any number of batches.
 * Values are told apart by value, not by type: 1 and 1.0 are one, all NaNs are one, and null is one.
 */
export class CellIds {
  size = 0;
  #integers: PairTable | undefined;
  #floats: PairTable | undefined;
  #texts: TextTable | undefined;
  #others: Map<string, number> | undefined;
  #dates: Map<string, PairTable> | undefined;
  #null = -1;

  /** Unless it `learns`, a value that was never seen gets -1. */
  idsOf(column: Data, learns: boolean): Int32Array {
    const data = plainColumn(column);
    const ids = new Int32Array(data.length);
    if (data.typeId === Type.Utf8 && !isJson(data.type)) this.#textIds(data, learns, ids);
    else if (data.values instanceof Int32Array && data.typeId === Type.Int)
      this.#integerIds(data, learns, ids);
    else if (data.length > FEW && (data.typeId === Type.Date || data.typeId === Type.Timestamp))
      this.#dateIds(data, learns, ids);
    else {
      const read = cellReader(data);
      for (let i = 0; i < ids.length; i++) {
        if ((ids[i] = this.#idOf(read(i), learns ? this.size : -1)) === this.size) this.size++;
      }
    }
    return ids;
  }

  #textIds(data: Data, learns: boolean, ids: Int32Array): void {
    const texts = (this.#texts ??= new TextTable());
    const bytes = new TextBytes(data.values as Uint8Array);
    const offsets = data.valueOffsets as Int32Array;
    const validity = validityOf(data);
    for (let i = 0; i < ids.length; i++) {
      const fresh = learns ? this.size : -1;
      const isNull = validity !== undefined && !hasBit(validity, data.offset + i);
      if (
        (ids[i] = isNull ? this.#nullId(fresh) : texts.idOf(bytes, offsets[i]!, offsets[i + 1]!, fresh)) ===
        this.size
      )
        this.size++;
    }
  }

  #integerIds(data: Data, learns: boolean, ids: Int32Array): void {
    const integers = (this.#integers ??= new PairTable());
    const values = data.values as Int32Array;
    const validity = validityOf(data);
    for (let i = 0; i < ids.length; i++) {
      const fresh = learns ? this.size : -1;
      const isNull = validity !== undefined && !hasBit(validity, data.offset + i);
      if ((ids[i] = isNull ? this.#nullId(fresh) : integers.idOf(values[i]!, 0, fresh)) === this.size)
        this.size++;
    }
  }

  /** Reading a date is slow, so each stored number is read once. */
  #dateIds(data: Data, learns: boolean, ids: Int32Array): void {
    let known = (this.#dates ??= new Map<string, PairTable>()).get(typeKey(data.type));
    if (!known) this.#dates.set(typeKey(data.type), (known = new PairTable()));
    const words = wordsOf(data.values);
    const isWide = !(data.values instanceof Int32Array);
    const validity = validityOf(data);
    const read = cellReader(data);
    for (let i = 0; i < ids.length; i++) {
      const fresh = learns ? this.size : -1;
      const low = words[isWide ? 2 * i : i]!;
      const high = isWide ? words[2 * i + 1]! : 0;
      if (validity && !hasBit(validity, data.offset + i)) ids[i] = this.#nullId(fresh);
      else if ((ids[i] = known.idOf(low, high, -1)) < 0)
        ids[i] = known.idOf(low, high, this.#idOf(read(i), fresh));
      if (ids[i] === this.size) this.size++;
    }
  }

  #nullId(fresh: number): number {
    return this.#null < 0 ? (this.#null = fresh) : this.#null;
  }

  #idOf(value: Value, fresh: number): number {
    if (value === null) return this.#nullId(fresh);
    // A json cell's text equals that of a text column. UTF-8 has no form for half of a surrogate pair.
    if (typeof value === "string" && !/\p{Surrogate}/u.test(value)) {
      const bytes = encoder.encode(value);
      return (this.#texts ??= new TextTable()).idOf(new TextBytes(bytes), 0, bytes.length, fresh);
    }
    const key = typeof value === "number" ? value : keyOf(value);
    if (typeof key === "string") {
      const known = (this.#others ??= new Map()).get(key);
      if (known === undefined && fresh >= 0) {
        claimMemory(2 * key.length + ENTRY_BYTES);
        this.#others.set(key, fresh);
      }
      return known ?? fresh;
    }
    if ((key | 0) === key) return (this.#integers ??= new PairTable()).idOf(key | 0, 0, fresh);
    if (Number.isNaN(key)) return (this.#integers ??= new PairTable()).idOf(0, 1, fresh);
    double[0] = key;
    return (this.#floats ??= new PairTable()).idOf(doubleWords[0]!, doubleWords[1]!, fresh);
  }
}

/** A number for whatever equals one, and otherwise text that only equal values share. */
function keyOf(value: Value): number | string {
  if (typeof value === "number") return value;
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return BigInt(Number(value)) === value ? Number(value) : `${value}n`;
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Decimal) return decimalKey(value);
  if (value instanceof Date) return `@${nanosecondsOf(value)}`;
  if (value instanceof Uint8Array) return `<${value.join()}>`;
  if (Array.isArray(value)) return `[${value.map(keyOf).join()}]`;
  return `{${Object.entries(value)
    .map(([name, field]) => `${JSON.stringify(name)}:${keyOf(field)}`)
    .toSorted()
    .join()}}`;
}

/** A decimal equals the float that is written with the same digits. */
function decimalKey({ unscaled, scale }: Decimal): number | string {
  for (; scale > 0 && unscaled % 10n === 0n; scale--) unscaled /= 10n;
  const digits = new Decimal(unscaled, scale).toString();
  if (scale <= 0) return keyOf(BigInt(digits));
  return String(Number(digits)) === digits ? Number(digits) : `${digits}d`;
}
