// Values as Java prints them. `cast` gives these texts because Texera does.
import { nanosecondsOf, Timestamp } from "../value.ts";

/** Always with a point, and with an exponent below 0.001 and from 10,000,000 on. */
export function javaFloatText(number: number): string {
  if (!Number.isFinite(number)) return String(number);
  if (Object.is(number, -0)) return "-0.0";
  const size = Math.abs(number);
  const isPlain = size === 0 || (size >= 1e-3 && size < 1e7);
  const [digits = "", exponent] = (isPlain ? String(number) : number.toExponential()).split("e");
  return `${digits}${digits.includes(".") ? "" : ".0"}${isPlain ? "" : `E${Number(exponent)}`}`;
}

export function javaTimestampText(date: Date): string {
  const iso = new Timestamp(nanosecondsOf(date), null).toJSON();
  return iso.replace("T", " ").replace(/(?<=\.\d+?)0+$/, "");
}
