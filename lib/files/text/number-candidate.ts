import { Decimal, Float64, Int32, Int64, Uint64 } from "apache-arrow";
import { excerpt } from "../file-error.ts";
import type { Candidate, Reading } from "./candidate.ts";
import { COMMA, plainNumber, POINT } from "./plain-number.ts";

/** Enough to spell out any float. The time to weigh a longer one grows with the square of its length. */
const longestNumeral = 1100;
const smallInteger = /^-?(?:0|[1-9]\d{0,8})$/;
const numeral = /^([+-]?)(\d*)(?:\.(\d+))?([eE][+-]?\d+)?$/;
const nonFinite = /^(?:[+-]?(?:[Ii]nf(?:inity)?|INF(?:INITY)?)|-?(?:NaN|nan|NAN))$/;
/** An IP address, or a telephone number such as 612 345 678. */
const likeCode = /^(?:\d{3}(?:\D\d{3}){2,}|\d{1,2}(?:\.\d{3}){3})$/;
const fullWidth = /^[-－]?[０-９][０-９．，]*$/;
const groupedBy = {
  ".": /^[+-]?[1-9]\d{0,2}(?:[,'’ \xa0\u202f]\d{3})+(?:\.\d+)?$/,
  ",": /^[+-]?[1-9]\d{0,2}(?:[.'’ \xa0\u202f]\d{3})+(?:,\d+)?$/,
};

/** Finds the narrowest type that holds every number of a column exactly. */
export class NumberCandidate implements Candidate {
  /** Whether some value had a decimal mark, other than one that was stored as a number. */
  hasMark = false;
  /** Whether some value had its thousands grouped. */
  groups = false;
  /** The first value with a decimal mark or groups. */
  example = "";
  readonly #markByte: number;
  #fractions = false;
  #onlyLikeCodes = true;
  #least = 0n;
  #greatest = 0n;
  /** The same for integers that are plainly within 64 bits, which are not worth a bigint. */
  #leastPlain = 0;
  #greatestPlain = 0;
  #wholeDigits = 9;
  #scale = 0;
  /** An exponent, NaN or an infinity: what only a float holds. */
  #floats = false;
  /** The first value that a float would change. */
  #tooExact: string | undefined;

  constructor(
    readonly mark: "." | ",",
    readonly declared?: "integer" | "float" | "decimal",
    readonly bits?: 32 | 64,
  ) {
    this.#markByte = mark === "." ? POINT : COMMA;
  }

  get noun(): string {
    return this.declared === "integer" ? "an integer" : `a ${this.declared ?? "number"}`;
  }

  get mayBeCodes(): boolean {
    return this.groups && this.#onlyLikeCodes;
  }

  /** For a number that was stored as one, and is spelt with a point. It says nothing about the marks in text. */
  observeStored(text: string): boolean {
    const { hasMark, example } = this;
    const fits = this.observe(text.replace(".", this.mark));
    Object.assign(this, { hasMark, example });
    return fits;
  }

  observe(written: string): boolean {
    this.#onlyLikeCodes &&= likeCode.test(written);
    if (smallInteger.test(written)) {
      this.#leastPlain = Math.min(this.#leastPlain, Number(written));
      return true;
    }
    if (written.length > longestNumeral) return false;
    const text = this.#plain(written);
    const match = numeral.exec(text);
    const exactOnly = this.declared === "integer" || this.declared === "decimal";
    if (!match) return !exactOnly && nonFinite.test(text) && (this.#floats = true);
    const [, sign, whole = "", fraction = "", exponent] = match;
    if (!whole && !fraction) return false;
    // 007 and +4930123456 are codes, and would not survive as numbers.
    const isCode = (whole.length > 1 && whole[0] === "0") || (sign === "+" && !fraction && !exponent);
    if (isCode && !this.declared) return false;
    if (this.declared === "integer" && /[1-9]/.test(fraction)) return false;
    if (exponent) {
      const number = Number(text);
      const outOfRange = !Number.isFinite(number) || (number === 0 && /[1-9]/.test(whole + fraction));
      if (exactOnly || outOfRange) return false;
      this.#floats = true;
    } else if (whole.length + fraction.length > 15 && !fitsFloat(text, whole, fraction)) {
      this.#tooExact ??= written;
    }
    if (fraction) this.#fractions = this.hasMark = true;
    if (text.length < written.length) this.groups = true;
    if (fraction || this.groups) this.example ||= written;
    if (!exponent && (!fraction || this.declared === "integer")) {
      const integer = integerOf(text);
      if (integer < this.#least) this.#least = integer;
      if (integer > this.#greatest) this.#greatest = integer;
    }
    this.#wholeDigits = Math.max(this.#wholeDigits, whole.length);
    this.#scale = Math.max(this.#scale, fraction.length);
    return true;
  }

  /** For the numeral that `plainNumber` has just scanned. Undefined leaves it to `observe`. */
  observeScanned(): boolean | undefined {
    const number = plainNumber;
    this.#onlyLikeCodes = false;
    if (number.mark === 0) {
      if (number.negative) this.#leastPlain = Math.min(this.#leastPlain, -number.high);
      else this.#greatestPlain = Math.max(this.#greatestPlain, number.high);
    } else if (number.mark !== this.#markByte) {
      const isGrouped = number.scale === 3 && number.whole <= 3 && number.high >= 1000;
      // The long way takes the first of each kind, as the example.
      return isGrouped ? (this.groups && !number.negative) || undefined : false;
    } else if (!this.hasMark || this.declared === "integer") return undefined;
    if (number.isLong && this.#tooExact === undefined && Number.isNaN(number.float())) return undefined;
    if (number.whole > this.#wholeDigits) this.#wholeDigits = number.whole;
    if (number.scale > this.#scale) this.#scale = number.scale;
    return true;
  }

  settle(): Reading | string {
    const { declared, bits } = this;
    const mark = this.#markByte;
    const floatIn = (bytes: Uint8Array, start: number, end: number) => {
      const isPlain = plainNumber.scan(bytes, start, end) && (plainNumber.mark || mark) === mark;
      const float = isPlain ? plainNumber.float() : NaN;
      return Number.isNaN(float) ? undefined : float;
    };
    const integerIn = (bytes: Uint8Array, start: number, end: number) =>
      plainNumber.scan(bytes, start, end) && plainNumber.mark === 0 ? plainNumber.integer() : undefined;
    const float = (text: string) => this.#float(text);
    const integer = (text: string) => integerOf(this.#plain(text));
    if (declared === "integer" || (!declared && !this.#fractions && !this.#floats)) {
      const within = (least: bigint, end: bigint) =>
        this.#least >= least &&
        this.#leastPlain >= least &&
        this.#greatest < end &&
        this.#greatestPlain < end;
      if (bits !== 64 && within(-(2n ** 31n), 2n ** 31n))
        return { type: new Int32(), parse: float, parseBytes: floatIn };
      if (bits !== 32 && within(-(2n ** 63n), 2n ** 63n))
        return { type: new Int64(), parse: integer, parseBytes: integerIn };
      if (!bits && within(0n, 2n ** 64n))
        return { type: new Uint64(), parse: integer, parseBytes: integerIn };
      if (declared) return `its integers do not fit ${bits ?? 64} bits`;
    } else if (declared === "float" || (!declared && this.#tooExact === undefined)) {
      return { type: new Float64(), parse: float, parseBytes: floatIn };
    }
    const scale = this.#scale;
    if (this.#floats || this.#wholeDigits + scale > 38) {
      return `${excerpt(this.#tooExact ?? String(this.#greatest))} has more digits than a number can keep`;
    }
    const parse = (text: string) => {
      const [whole = "", fraction = ""] = this.#plain(text).split(".");
      return BigInt(whole + fraction.padEnd(scale, "0"));
    };
    return { type: new Decimal(scale, 38, 128), parse };
  }

  /** With a decimal point, ASCII digits, a minus sign in front and no grouping. */
  #plain(written: string): string {
    const { mark } = this;
    let text = written.charCodeAt(0) === 0x2212 ? `-${written.slice(1)}` : written;
    if (fullWidth.test(text)) text = text.normalize("NFKC");
    // As SAP exports it. Without a mark, 18- may be an age group.
    if (text.endsWith("-") && /^\d.*[.,]/.test(text)) text = `-${text.slice(0, -1)}`;
    if (groupedBy[mark].test(text)) text = text.replace(mark === "." ? /[^\d.+-]/g : /[^\d,+-]/g, "");
    if (mark === ".") return text;
    return text.includes(".") ? "" : text.replace(",", ".");
  }

  #float(written: string): number {
    const direct = this.mark === "." ? Number(written) : NaN;
    if (!Number.isNaN(direct)) return direct;
    return Number(this.#plain(written).replace(/inf(inity)?$/i, "Infinity"));
  }
}

function integerOf(text: string): bigint {
  return BigInt(text.includes(".") ? text.replace(/(\d?)\..*/, (_, digit: string) => digit || "0") : text);
}

/** Whether the nearest float, printed again, gives the same digits. */
function fitsFloat(text: string, whole: string, fraction: string): boolean {
  const number = Math.abs(Number(text));
  if (fraction && String(number) === `${whole}.${fraction}`) return true;
  const digits = fraction.replace(/0+$/, "");
  if (!digits) return Number.isFinite(number) && BigInt(number) === BigInt(whole);
  const unsigned = `${whole || "0"}.${digits}`;
  if (String(number) === unsigned) return true;
  if (digits.length <= 100 && number.toFixed(digits.length) === unsigned) return true;
  // Small numbers print with an exponent.
  return number.toExponential().replace(/\.|e.*/g, "") === (whole + digits).replace(/^0+/, "");
}
