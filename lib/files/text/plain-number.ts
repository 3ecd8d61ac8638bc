// Reads the commonest numerals straight from bytes: a minus, up to 18 digits, and at most one point or comma.

const MINUS = 45;
const ZERO = 48;
export const POINT = 46;
export const COMMA = 44;
/** The last that is exact is 1e22. */
const powersOfTen = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

class PlainNumber {
  negative = false;
  /** How many digits stand before the mark, and how many after it. */
  whole = 0;
  scale = 0;
  /** Whether it has over 15 digits after its leading zeros, so that a float may not hold them. */
  isLong = false;
  /** `POINT`, `COMMA` or 0. */
  mark = 0;
  /** The digits as one integer are exactly `high + low`. */
  high = 0;
  low = 0;

  /** False for any other text, codes such as 007 included. */
  scan(bytes: Uint8Array, start: number, end: number): boolean {
    this.negative = bytes[start] === MINUS;
    const first = this.negative ? start + 1 : start;
    let markAt = end;
    let value = 0;
    for (let at = first; at < end; at++) {
      const digit = bytes[at]! - ZERO;
      if (digit >>> 0 <= 9) value = value * 10 + digit;
      else if (markAt === end && (digit === POINT - ZERO || digit === COMMA - ZERO)) markAt = at;
      else return false;
    }
    this.whole = markAt - first;
    this.scale = markAt === end ? 0 : end - markAt - 1;
    this.mark = markAt === end ? 0 : bytes[markAt]!;
    if (this.whole === 0 || (this.whole > 1 && bytes[first] === ZERO)) return false;
    if (markAt === end - 1 || this.scale >= powersOfTen.length || value >= 1e18) return false;
    this.high = value;
    this.low = 0;
    this.isLong = value >= 1e15;
    if (this.isLong) this.#noteRounding(bytes, markAt, end);
    return true;
  }

  /** Rounding has put `high` off by some hundreds at most, so the last digits tell by how much. */
  #noteRounding(bytes: Uint8Array, markAt: number, end: number): void {
    // A multiple of 2^16 has no say in these bits, and 10^16 is one.
    let bits = 0;
    for (let at = end - 16 - (markAt >= end - 16 && markAt < end ? 1 : 0); at < end; at++)
      if (at !== markAt) bits = (bits * 10 + bytes[at]! - ZERO) & 0xffff;
    this.low = ((bits - (this.high | 0)) << 16) >> 16;
  }

  /** For a numeral without a mark. */
  integer(): bigint {
    const size = this.low === 0 ? BigInt(this.high) : BigInt(this.high) + BigInt(this.low);
    return this.negative ? -size : size;
  }

  /** The nearest float. NaN where that is too close to call, or might not print as these digits again. */
  float(): number {
    const power = powersOfTen[this.scale]!;
    // One division of two exact floats rounds as it should.
    let size = this.high / power;
    if (this.isLong) {
      const step = this.#excess(size, power) / power;
      if (size + step * (1 - 1e-9) !== size + step * (1 + 1e-9)) return NaN;
      size += step;
      if (Math.abs(this.#excess(size, power)) > 0.499) return NaN;
    }
    return this.negative ? -size : size;
  }

  /** By how many units of the last digit the numeral is greater than this float. */
  #excess(size: number, power: number): number {
    return this.high - size * power + this.low - productError(size, power);
  }
}

/** What rounding takes from `a * b`, exactly, by Dekker's splitting of each factor into halves. */
function productError(a: number, b: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

function upperHalf(float: number): number {
  const spread = float * (2 ** 27 + 1);
  return spread - (spread - float);
}

/** Holds the last numeral scanned, so that a million cells make no garbage. */
export const plainNumber = new PlainNumber();
