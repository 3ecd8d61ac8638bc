// Columns of integers, floats and decimals.
import { type Data, DataType, type Decimal as DecimalType, Precision, util } from "apache-arrow";
import { ColumnError } from "./column-error.ts";
import { allocate, dataOf, FEW, NO_NULLS, type Nulls, wordsOf } from "./column-layout.ts";
import {
  decimalOf,
  FLOAT64,
  INT32,
  INT64,
  MOST_DIGITS,
  MOST_NARROW_DIGITS,
  sameType,
  UINT64,
} from "./column-types.ts";
import { Decimal } from "./value.ts";
import { INTEGERS, Kind, kindOfNumber } from "./value-kind.ts";

type Numeric = number | bigint | Decimal;
type Numerics = readonly (Numeric | null | undefined)[];

/** `kinds` are those of the values. Undefined when no type holds them all. */
export function numberColumn(
  values: Numerics,
  kinds: number,
  nulls: Nulls,
  hint?: DataType,
): Data | undefined {
  const as = (type: DataType): Data | undefined => columnAs(type, values, kinds, nulls);
  const hinted = hint && as(hint);
  if (hinted) return hinted;
  if (kinds & Kind.float) return as(FLOAT64);
  if (kinds === Kind.int32) return as(INT32);
  return as(INT64) ?? as(UINT64) ?? as(inferDecimal(values));
}

/** The commonest long columns in one pass: floats, or 32-bit integers, without nulls. Undefined for any other. */
export function plainNumberColumn(values: readonly unknown[], hint?: DataType): Data | undefined {
  const isFloat = hint !== undefined && sameType(hint, FLOAT64);
  if (hint && !isFloat && !sameType(hint, INT32)) return undefined;
  const doubles = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== "number") return undefined;
    doubles[i] = value;
  }
  let kinds = isFloat ? Kind.float : 0;
  for (let i = 0; i < doubles.length && !(kinds & Kind.float); i++) kinds |= kindOfNumber(doubles[i]!);
  if (kinds & Kind.float) return dataOf(FLOAT64, doubles.length, NO_NULLS, { values: doubles });
  return kinds === Kind.int32
    ? dataOf(INT32, doubles.length, NO_NULLS, { values: new Int32Array(doubles) })
    : undefined;
}

function columnAs(type: DataType, values: Numerics, kinds: number, nulls: Nulls): Data | undefined {
  let stored: unknown;
  if (DataType.isFloat(type)) {
    if (!(kinds & (Kind.bigInteger | Kind.decimal))) stored = floats(values, type.precision);
  } else if (DataType.isDecimal(type)) {
    if (!(kinds & Kind.float)) stored = decimals(values, type);
  } else if (DataType.isInt(type) || DataType.isTime(type) || DataType.isDuration(type)) {
    if (!(kinds & ~INTEGERS)) stored = integers(values, kinds, type);
  }
  return stored ? dataOf(type, values.length, nulls, { values: stored }) : undefined;
}

function floats(values: Numerics, precision: Precision): unknown {
  const doubles = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) doubles[i] = Number(values[i] ?? 0);
  if (precision === Precision.DOUBLE) return doubles;
  if (precision === Precision.SINGLE) {
    return doubles.every((double) => Object.is(Math.fround(double), double)) && new Float32Array(doubles);
  }
  const halves = Uint16Array.from(doubles, (double) => util.float64ToUint16(double));
  return halves.every((half, i) => Object.is(util.uint16ToFloat64(half), doubles[i])) && halves;
}

function integers(values: Numerics, kinds: number, type: DataType): unknown {
  const { length } = values;
  const stored = allocate(type, length);
  if (stored instanceof Int32Array) {
    if (kinds !== Kind.int32) return undefined;
    for (let i = 0; i < length; i++) stored[i] = Number(values[i] ?? 0);
  } else if (stored instanceof BigInt64Array && length > FEW && !(kinds & Kind.bigInteger)) {
    const words = wordsOf(stored);
    for (let i = 0; i < length; i++) {
      const integer = Number(values[i] ?? 0);
      words[2 * i] = integer;
      words[2 * i + 1] = Math.floor(integer / 2 ** 32);
    }
  } else {
    const convert = stored.BYTES_PER_ELEMENT === 8 ? BigInt : Number;
    for (let i = 0; i < length; i++) {
      const integer = convert((values[i] ?? 0) as number | bigint);
      stored[i] = integer;
      if (stored[i] !== integer) return undefined;
    }
  }
  return stored;
}

function decimals(values: Numerics, { bitWidth, precision, scale }: DecimalType): unknown {
  const stride = bitWidth / 32;
  const limit = 10n ** BigInt(precision);
  const words = new Uint32Array(values.length * stride);
  for (let i = 0; i < values.length; i++) {
    let unscaled = unscaledAt(scale, values[i] ?? 0);
    if (unscaled === undefined || unscaled >= limit || unscaled <= -limit) return undefined;
    for (let word = 0; word < stride; word++, unscaled >>= 32n)
      words[i * stride + word] = Number(unscaled & 0xffff_ffffn);
  }
  return words;
}

/** Undefined when the value has more decimal places. */
function unscaledAt(scale: number, value: Numeric): bigint | undefined {
  const [unscaled, shift] =
    value instanceof Decimal ? [value.unscaled, scale - value.scale] : [BigInt(value), scale];
  if (shift === 0) return unscaled;
  const factor = 10n ** BigInt(Math.abs(shift));
  if (shift > 0) return unscaled * factor;
  return unscaled % factor === 0n ? unscaled / factor : undefined;
}

function inferDecimal(values: Numerics): DataType {
  let scale = 0;
  for (const value of values) if (value instanceof Decimal) scale = Math.max(scale, value.scale);
  let largest = 0n;
  for (const value of values) {
    const unscaled = unscaledAt(scale, value ?? 0)!;
    if (unscaled > largest) largest = unscaled;
    else if (-unscaled > largest) largest = -unscaled;
  }
  const digits = Math.max(String(largest).length, scale);
  if (digits > MOST_DIGITS)
    throw new ColumnError(
      `a number of ${digits} digits cannot be kept: a column holds ${MOST_DIGITS} at most`,
    );
  return decimalOf(digits > MOST_NARROW_DIGITS ? MOST_DIGITS : MOST_NARROW_DIGITS, scale);
}
