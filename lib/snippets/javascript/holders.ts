// A holder is an object with code of its own, whose fields are state as a closure's names are: an instance, an
// object with methods, a class. A client is none. Its state is a connection's, so it is made again.
import { Decimal } from "../../tables/value.ts";
import { hiddenIn, isOfLibrary } from "./look-into.ts";

interface Holder {
  /** Its classes and their methods. */
  readonly code: readonly object[];
  readonly hasHidden: boolean;
}

interface Kind extends Holder {
  readonly isOfLibrary: boolean;
  readonly mayConnect: boolean;
}

const CONNECTS = /\b(?:async|await|Promise|then|emit|subscribe)\b|\[native code\]/;
const kinds = new WeakMap<object, Kind>();
const known = new WeakMap<object, Holder | undefined>();

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

export function holderOf(value: unknown): Holder | undefined {
  if (!isObject(value) && typeof value !== "function") return undefined;
  if (!known.has(value)) {
    // It may hold itself.
    known.set(value, undefined);
    known.set(value, study(value));
  }
  return known.get(value);
}

export function isClient(value: object): boolean {
  return isInstance(value) && !holderOf(value) && !(Symbol.iterator in value);
}

export function hiddenFieldsOf(value: object): [string, unknown][] {
  return holderOf(value)?.hasHidden ? hiddenIn(value, /^(?:#|\[\[(?:Bound|Target))/) : [];
}

/** Without running a getter. */
export function fieldsOf(value: object): [string, unknown][] {
  return Object.entries(Object.getOwnPropertyDescriptors(value)).flatMap(([name, field]) =>
    field.enumerable && "value" in field ? [[name, field.value]] : [],
  );
}

export function isInstance(value: object): boolean {
  return ![null, Object.prototype].includes(Object.getPrototypeOf(value) as object | null);
}

function study(value: object): Holder | undefined {
  if (typeof value === "function") {
    const isBound = Function.prototype.toString.call(value) === "function () { [native code] }";
    return isBound || !isOfLibrary(value) ? { code: [], hasHidden: isBound || hasPrivate(value) } : undefined;
  }
  if (Array.isArray(value) || ArrayBuffer.isView(value) || value instanceof Decimal) return undefined;
  if (!isInstance(value))
    return fieldsOf(value).some(([, field]) => holderOf(field)) ? { code: [], hasHidden: false } : undefined;
  const prototype = Object.getPrototypeOf(value) as object;
  if (!kinds.has(prototype)) kinds.set(prototype, kindOf(prototype));
  const kind = kinds.get(prototype)!;
  // Of a library's, only a plain structure, such as a heap or a random generator.
  const isPlain = (): boolean =>
    !kind.mayConnect && fieldsOf(value).every(([, field]) => !isObject(field) || Symbol.iterator in field);
  return !kind.isOfLibrary || isPlain() ? kind : undefined;
}

function kindOf(prototype: object): Kind {
  const classes: object[] = [];
  const methods: object[] = [];
  for (
    let each = prototype;
    each && each !== Object.prototype;
    each = Object.getPrototypeOf(each) as object
  ) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(each)))
      if (typeof value === "function") (name === "constructor" ? classes : methods).push(value as object);
  }
  return {
    // A constructor that is a plain function cannot be told from a method by its text.
    code: [...classes.filter((each) => textOf(each).startsWith("class")), ...methods],
    hasHidden: classes.some(hasPrivate),
    isOfLibrary: (classes.length > 0 ? classes : methods).some(isOfLibrary),
    mayConnect: [...classes, ...methods].some((each) => CONNECTS.test(textOf(each))),
  };
}

function hasPrivate(code: object): boolean {
  return textOf(code).includes(".#");
}

function textOf(code: object): string {
  return Function.prototype.toString.call(code);
}
