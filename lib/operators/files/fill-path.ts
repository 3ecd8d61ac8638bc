import type { Awaitable } from "../../../actors/awaitable.ts";
import type { Variables } from "../../snippets/host.ts";
import { Decimal } from "../../tables/value.ts";
import { isShown, shownName } from "../../files/left-out.ts";
import { parsePath } from "../../files/parse-path.ts";
import { partitionText } from "../../files/path-columns.ts";

export interface FilledPath {
  readonly path: string;
  /** Where `write` puts it: the same, unless a loop's variable makes a name that `read` leaves out. */
  readonly shown: string;
  /** The same as a pattern, in which no value acts as a wildcard. */
  readonly pattern: string;
  /** The variables in it, worded so that different values never read alike: `key = "1"`, `key = 1`. */
  readonly values: string;
}

interface Filled {
  readonly description: string;
  /** Where in the path its text lies. */
  readonly start: number;
  readonly end: number;
  readonly isParameter: boolean;
}

/** Puts variables and parameters into a path. A value may name subfolders, but never leads out of a folder. */
export async function fillPath(
  template: string,
  context: {
    readonly inLoop: boolean;
    readonly parameters: Variables;
    variables(names?: readonly string[]): Awaitable<Variables>;
  },
): Promise<FilledPath> {
  const parts = parsePath(template);
  // Only these, since a loop's other variables may be large, and in another language.
  const names = parts.flatMap((part) => (typeof part === "string" ? [] : part.slice(0, 1)));
  let variables = names.length > 0 ? await context.variables(names) : {};
  // The error lists those that there are.
  if (names.some((name) => !Object.hasOwn(variables, name))) variables = await context.variables();
  let [path, pattern] = ["", ""];
  const filled: Filled[] = [];
  for (const [at, part] of parts.entries()) {
    if (typeof part === "string") {
      path += part;
      pattern += part;
      continue;
    }
    const name = `{${part.join(".")}}`;
    if (!context.inLoop && !Object.hasOwn(variables, part[0]!)) {
      throw new Error(
        `The path has the variable ${name}, which is no parameter, and the operator is not in a loop: its "input" ` +
          "must lead back to a Loop Start. For a literal brace, write {{ or }}.",
      );
    }
    const value = lookUp(part, variables, name);
    const next = parts[at + 1];
    const isPartition = /(^|\/)[^/=]+=$/.test(path) && typeof next === "string" && next.startsWith("/");
    const plain = textOf(value, name);
    const text = isPartition ? partitionText(value === null ? null : plain) : plain;
    const description = `${part.join(".")} = ${typeof value === "string" ? JSON.stringify(plain) : plain}`;
    const isParameter = !context.inLoop || context.parameters[part[0]!] === variables[part[0]!];
    filled.push({ description, start: path.length, end: path.length + text.length, isParameter });
    path += text;
    pattern += text.replaceAll(/[*?[]/g, "[$&]");
  }
  // Whole path segments are checked, since two harmless values side by side can spell "..".
  for (const { description, start, end } of filled) {
    const before = /[^/\\]*$/.exec(path.slice(0, start))?.[0] ?? "";
    const after = /^[^/\\]*/.exec(path.slice(end))?.[0] ?? "";
    const segments = before + path.slice(start, end) + after;
    const namesDrive = start < 2 && /^[a-z]:/i.test(path);
    if (namesDrive || segments.split(/[/\\]/).some((segment) => /^\.{0,2}$/.test(segment))) {
      throw new Error(
        `${description} is refused in the path "${template}": a variable cannot leave the directory written ` +
          'before it, so no part of the path that it fills may be empty, "." or "..".',
      );
    }
    if (/\p{Cc}/u.test(path.slice(start, end))) {
      throw new Error(`${description} is refused in the path "${template}": it holds a control character.`);
    }
  }
  const values = filled.map(({ description }) => description).join(", ");
  return { path, shown: shownPath(path, filled), pattern, values };
}

/** A name that is hidden by the template's own text, or by a parameter, is the user's choice. */
function shownPath(path: string, filled: readonly Filled[]): string {
  return path.replace(/[^/\\]+/g, (name, at: number) => {
    const first = filled.find(({ start, end }) => start <= at + name.length && end >= at);
    return first && !first.isParameter && isShown(path.slice(at, first.start)) ? shownName(name) : name;
  });
}

function lookUp(keys: readonly string[], variables: Variables, name: string): unknown {
  let value: unknown = variables;
  for (const [depth, key] of keys.entries()) {
    const fields = fieldsOf(value);
    if (!fields?.has(key)) {
      const owner = depth === 0 ? "there is no variable" : `${keys.slice(0, depth).join(".")} has no field`;
      const known = fields?.size ? ` There are: ${[...fields.keys()].join(", ")}.` : "";
      throw new Error(`The path has ${name}, but ${owner} "${key}".${known}`);
    }
    value = fields.get(key);
  }
  const fields = fieldsOf(value);
  if (!fields?.size) return value;
  if (fields.size === 1) return fields.values().next().value;
  const choices = [...fields.keys()].map((field) => `{${keys.join(".")}.${field}}`);
  throw new Error(`${name} in the path has several fields. Name each: ${choices.join(", ")}.`);
}

function fieldsOf(value: unknown): Map<string, unknown> | undefined {
  if (value instanceof Map) return new Map(Array.from(value, ([key, field]) => [String(key), field]));
  if (typeof value !== "object" || value === null) return undefined;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || prototype === Object.prototype ? new Map(Object.entries(value)) : undefined;
}

function textOf(value: unknown, name: string): string {
  if (value === null) return "null";
  if (typeof value === "string") return value;
  if (typeof value === "number" || typeof value === "bigint" || typeof value === "boolean")
    return String(value);
  if (value instanceof Decimal) return value.toString();
  // Windows allows no colon in a file's name.
  if (value instanceof Date) return value.toJSON().replaceAll(":", "");
  throw new Error(`${name} cannot stand in a path: it is not text, a number, a boolean, a date or null.`);
}
