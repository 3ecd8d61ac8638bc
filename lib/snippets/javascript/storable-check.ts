// Finds a variable that saved-variables.ts would refuse, at a cost that every iteration can bear.
import { Table } from "apache-arrow";
import { Decimal } from "../../tables/value.ts";
import type { CodeKind } from "./top-level-code.ts";

/** How many values of one variable an iteration pays for. A larger one is walked whole only every so often. */
const ALLOWANCE = 32;
/** In between, only this many items are looked at, at the end of each list, where it grows. */
const NEWEST = 4;
/** Below this depth nothing is done to notice a value that contains itself. */
const SHALLOW = 16;

const WAY_OUT = `keep state in variables, and code and clients in your module or in "setup"`;

export class StorableCheck {
  /** For each large variable, the iterations until its next whole walk. */
  readonly #waits = new Map<string, number>();
  readonly #large = new WeakSet();
  readonly #within = new Set<object>();
  #remade: Map<string, { readonly code: unknown; readonly kind: CodeKind }> | undefined;
  #whole = true;
  #walked = 0;

  /** This code comes back under this name when `initialization` runs again. */
  allowCode(code: unknown, name: string, kind: CodeKind): void {
    (this.#remade ??= new Map()).set(name, { code, kind });
  }

  /** Throws, naming the variable. */
  check(name: string, value: unknown): void {
    if (typeof value === "number" || typeof value === "string") return;
    if (isCode(value)) return this.#checkCode(name, value);
    const wait = this.#waits.get(name) ?? 0;
    this.#whole = wait === 0;
    this.#walked = 0;
    const fault = this.#faultIn(value, 0);
    if (fault)
      throw new Error(
        `the variable ${JSON.stringify(name)} cannot be stored: ${fault}${fault.startsWith("it holds") ? `; ${WAY_OUT}` : ""}`,
      );
    this.#waits.set(name, this.#whole ? Math.floor((this.#walked - 1) / ALLOWANCE) : wait - 1);
  }

  #checkCode(name: string, code: object): void {
    const remade = this.#remade?.get(name);
    const [field] = remade?.kind === "defined" ? Object.keys(code) : [];
    if (remade?.code === code && field === undefined) return;
    const reason =
      remade?.code === code
        ? `it holds a function with the property ${JSON.stringify(field)}`
        : `it holds code that is not written at the top level of "initialization" text`;
    throw new Error(`the variable ${JSON.stringify(name)} cannot be stored: ${reason}; ${WAY_OUT}`);
  }

  #faultIn(value: unknown, depth: number): string | undefined {
    this.#walked += 1;
    if (typeof value === "function" || typeof value === "symbol") return `it holds a ${typeof value}`;
    if (typeof value !== "object" || value === null || isLeaf(value)) return undefined;
    const prototype: unknown = Object.getPrototypeOf(value);
    const isPlain = prototype === null || prototype === Object.prototype;
    if (
      !isPlain &&
      prototype !== Array.prototype &&
      prototype !== Set.prototype &&
      prototype !== Map.prototype
    ) {
      return `it holds an instance of ${value.constructor.name}`;
    }
    if (!this.#whole && (this.#walked > ALLOWANCE || this.#large.has(value))) return undefined;
    if (isPlain && this.#whole && hasGetter(value)) return "it holds a getter";
    if (depth > SHALLOW && this.#within.has(value)) return "it contains itself";
    if (depth > SHALLOW) this.#within.add(value);

    const items: readonly unknown[] = Array.isArray(value)
      ? value
      : isPlain
        ? Object.values(value)
        : [...(value as Set<unknown>)];
    // Only a list has an end that can be reached without going through the rest.
    if (items !== value && items.length > ALLOWANCE) this.#large.add(value);
    const first = this.#whole || items !== value ? 0 : Math.max(0, items.length - NEWEST);
    let fault: string | undefined;
    for (let at = items.length - 1; at >= first && !fault; at--) fault = this.#faultIn(items[at], depth + 1);
    if (depth > SHALLOW) this.#within.delete(value);
    return fault;
  }
}

export function isCode(value: unknown): value is object {
  return typeof value === "function" || Object.prototype.toString.call(value) === "[object Module]";
}

/** Only its value would be stored, and after a resume that would stand still. */
function hasGetter(object: object): boolean {
  return Object.keys(object).some((key) => "get" in Object.getOwnPropertyDescriptor(object, key)!);
}

function isLeaf(value: object): boolean {
  if (ArrayBuffer.isView(value)) return !(value instanceof DataView);
  return value instanceof Date || value instanceof Decimal || value instanceof Table;
}
