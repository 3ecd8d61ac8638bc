import { ColumnError } from "./column-error.ts";
import { fromArrow } from "./from-arrow.ts";
import { describeValue, Kind, kindOf } from "./value-kind.ts";

export type JsonPath = readonly (string | number)[];

/** Also ends a value that contains itself. */
const MOST_DEPTH = 500;

/**
 * The text of a `json` cell, from which `parseJson` gives the value again. Throws a `ColumnError` for what JSON
 * lacks, where `JSON.stringify` would change it. `isFloat` says which whole numbers to write as 1.0.
 */
export function jsonText(value: unknown, isFloat?: (path: JsonPath) => boolean): string {
  const path: (string | number)[] = [];

  function partText(key: string | number, part: unknown): string {
    if (path.push(key) > MOST_DEPTH)
      throw new ColumnError(
        `json cannot hold a value that contains itself, or is over ${MOST_DEPTH} levels deep`,
      );
    const text = textOf(part);
    path.pop();
    return text;
  }

  function objectText(entries: readonly (readonly [unknown, unknown])[]): string {
    const members = entries.map(([key, part]) =>
      typeof key === "string"
        ? `${JSON.stringify(key)}:${partText(key, part)}`
        : refuse(`a key that is ${describeValue(key)}`, path),
    );
    return `{${members.join()}}`;
  }

  function textOf(part: unknown): string {
    if (typeof part === "bigint") return String(part);
    if (typeof part === "number" && Number.isFinite(part)) return numberText(part, isFloat?.(path));
    switch (kindOf(part)) {
      case Kind.null:
      case Kind.boolean:
      case Kind.text:
        return JSON.stringify(part ?? null);
      case Kind.list:
        return `[${Array.from(fromArrow(part!) as unknown[], (item, i) => partText(i, item)).join()}]`;
      case Kind.struct:
        return objectText(Object.entries(fromArrow(part!)));
      case Kind.map:
        return objectText([...(fromArrow(part!) as Map<unknown, unknown>)]);
      default:
        return refuse(describeValue(part), path);
    }
  }

  return textOf(value);
}

/** Bare digits would read back as an integer, which neither -0 nor a float from 2^53 on is. */
function numberText(number: number, isFloat = false): string {
  if (Object.is(number, -0)) return "-0.0";
  if (!Number.isInteger(number)) return String(number);
  if (!Number.isSafeInteger(number)) return number.toExponential();
  return isFloat ? `${number}.0` : String(number);
}

function refuse(what: string, path: JsonPath): never {
  const place = path.length > 0 ? ` at ${path.map((key) => `[${JSON.stringify(key)}]`).join("")}` : "";
  throw new ColumnError(`json cannot hold ${what}${place}`);
}
