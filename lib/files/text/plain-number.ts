// Reads the commonest numerals straight from bytes: a minus, up to 18 digits, and at most one point or comma.

const MINUS = 45;
const ZERO = 48;
export const POINT = 46;
export const COMMA = 44;
/** Every integer of this many digits is a float. */
export const EXACT_DIGITS = 15;
const MOST_DIGITS = 18;
/** The last that is exact is 1e22. */
const powersOfTen = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

class PlainNumber {
  negative = false;
  /** How many digits stand before the mark, and how many after it. */
  whole = 0;
  scale = 0;
  /** How many digits there are from the first that is not 0. */
  digits = 0;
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
    let digits = 0;
    let head = 0;
    let tail = 0;
    for (let at = first; at < end; at++) {
      const digit = bytes[at]! - ZERO;
      if (digit >>> 0 > 9) {
        if (markAt !== end || (digit !== POINT - ZERO && digit !== COMMA - ZERO)) return false;
        markAt = at;
      } else if (digits < EXACT_DIGITS) {
        head = head * 10 + digit;
        if (head > 0) digits++;
      } else if (digits++ < MOST_DIGITS) tail = tail * 10 + digit;
      else return false;
    }
    this.whole = markAt - first;
    this.scale = markAt === end ? 0 : end - markAt - 1;
    this.mark = markAt === end ? 0 : bytes[markAt]!;
    this.digits = digits;
    if (digits <= EXACT_DIGITS) {
      this.high = head;
      this.low = 0;
    } else {
      const shift = powersOfTen[digits - EXACT_DIGITS]!;
      this.high = head * shift;
      this.low = productError(head, shift) + tail;
    }
    if (this.whole === 0 || (this.whole > 1 && bytes[first] === ZERO)) return false;
    return markAt !== end - 1 && this.scale < powersOfTen.length;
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
    if (this.digits > EXACT_DIGITS) {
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
