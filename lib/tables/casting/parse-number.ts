import { Decimal } from "../value.ts";

const NUMBER = /^[+-]?(NaN|Infinity|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?)$/;

/** Unlike `Number`, it takes neither empty text nor hexadecimal digits. */
export function parseNumber(text: string): number | undefined {
  const trimmed = text.trim();
  return NUMBER.test(trimmed) ? Number(trimmed) : undefined;
}

export function parseDecimal(text: string): Decimal | undefined {
  const match = /^([+-]?(?=\.?\d)\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i.exec(text.trim());
  if (!match) return undefined;
  const [, whole = "", fraction = "", exponent = 0] = match;
  const scale = fraction.length - Number(exponent);
  return new Decimal(BigInt(whole + fraction + "0".repeat(Math.max(0, -scale))), Math.max(0, scale));
}
