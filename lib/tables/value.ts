/** One cell, as JavaScript reads it. An integer is a number where that is exact, and a bigint otherwise. */
export type Value =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | Date
  | Decimal
  | readonly Value[]
  | { readonly [field: string]: Value };

export type Row = Record<string, Value>;

/** An exact decimal number: `unscaled` divided by ten to the power of `scale`. */
export class Decimal {
  constructor(
    readonly unscaled: bigint,
    readonly scale: number,
  ) {}

  toString(): string {
    if (this.scale <= 0) return String(this.unscaled * 10n ** BigInt(-this.scale));
    const negative = this.unscaled < 0n;
    const digits = String(negative ? -this.unscaled : this.unscaled).padStart(this.scale + 1, "0");
    return `${negative ? "-" : ""}${digits.slice(0, -this.scale)}.${digits.slice(-this.scale)}`;
  }

  toJSON(): string {
    return this.toString();
  }

  valueOf(): number {
    return Number(this.toString());
  }
}

/** A calendar date without a time. As a `Date` it is midnight UTC. */
export class Day extends Date {
  override toJSON(): string {
    return this.toISOString().split("T")[0] ?? "";
  }
}

/** A `Date` that keeps what a `Date` drops: the nanoseconds, and the time zone or the lack of one. */
export class Timestamp extends Date {
  constructor(
    /** Since 1970, in UTC. Without a zone, the wall-clock time read as UTC. */
    readonly nanoseconds: bigint,
    readonly zone: string | null,
  ) {
    super(Number((nanoseconds - remainder(nanoseconds)) / 1_000_000n));
  }

  override toJSON(): string {
    const finer = String(remainder(this.nanoseconds))
      .padStart(6, "0")
      .replace(/(000)+$/, "");
    return this.toISOString().slice(0, -1) + finer + (this.zone === null ? "" : "Z");
  }
}

function remainder(nanoseconds: bigint): bigint {
  return ((nanoseconds % 1_000_000n) + 1_000_000n) % 1_000_000n;
}

/** A date's time since 1970. `Date`'s setters may have moved a `Timestamp` since it was made. */
export function nanosecondsOf(date: Date): bigint {
  return BigInt(date.getTime()) * 1_000_000n + (date instanceof Timestamp ? remainder(date.nanoseconds) : 0n);
}

/** A number where that is exact. */
export function exactInteger(integer: bigint): number | bigint {
  const number = Number(integer);
  return Number.isSafeInteger(number) ? number : integer;
}
