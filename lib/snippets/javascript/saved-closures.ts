// What functions close over is saved after the variables, so that an object which both hold stays one object.
import { type Captured, capturedBy, isIterator } from "./captured-by.ts";
import { outlineOf } from "./outline.ts";
import { Places } from "./places.ts";
import { type Saved, Saver } from "./saver.ts";

/**
 * A function's name; a digest of what cannot be put back, or null if it cannot be told; the objects to fill; and
 * a list of a holder's key, a name and a value for each field to assign.
 */
export type SavedClosure = readonly [
  "closure",
  name: string,
  fixed: string | null,
  objects: readonly Saved[],
  fields?: readonly Saved[],
];

export type Field = readonly [holder: string, name: string, value: unknown];

export class Closures {
  readonly #find;
  readonly #captured;
  readonly #objects: Places;
  readonly #initial: Places | undefined;

  /** `functions` are those that `initialization` made, and `initial` the other objects that it made. */
  constructor(functions: ReadonlyMap<string, object>, initialization: unknown, initial: Places | undefined) {
    this.#find = () => capturedBy(functions, initialization);
    this.#captured = this.#find();
    const objects = [...this.#captured.values()].flatMap((each) => each.objects);
    this.#objects = new Places(Object.fromEntries(objects.map(({ key, value }) => [key, value])), 0);
    this.#initial = initial;
  }

  readonly places: Pick<Places, "pathOf" | "at"> = {
    pathOf: (object) => this.#initial?.pathOf(object) ?? this.#objects.pathOf(object),
    at: (path) => this.#initial?.at(path) ?? this.#objects.at(path),
  };

  save(saver: Saver): [string, SavedClosure][] {
    return [...this.#captured].flatMap(([name, captured]) => {
      if (captured.objects.length + captured.assigned.length === 0) return [];
      const { fixed, objects, fields } = takeApart(name, captured, saver);
      return [[`${name}()`, ["closure", name, fixed, objects, fields]]];
    });
  }

  /** For each function, a text that changes with what it closes over. */
  digests(): [string, string][] {
    return this.save(new Saver()).map(([, saved]) => [saved[1], JSON.stringify(saved)]);
  }

  /** Once the objects are filled, assigns the fields. Gives the functions that are not as they were even so. */
  restore(closures: readonly (readonly [SavedClosure, readonly Field[]])[]): string[] {
    for (const [[, name], fields] of closures) {
      for (const [key, field, value] of fields)
        Reflect.set(this.#captured.get(name)?.holders.get(key) ?? {}, field, value);
    }
    const now = this.#find();
    return closures.flatMap(([[, name, fixed]]) => {
      const captured = now.get(name);
      return captured && (fixed === null || fixed !== takeApart(name, captured, new Saver()).fixed)
        ? [name]
        : [];
    });
  }
}

function takeApart(name: string, captured: Captured, saver: Saver) {
  const outlines: (string | null)[] = [];
  const objects = captured.objects.flatMap(({ value }) => {
    const saved = ifStorable(saver, value, name);
    if (saved.length > 0) return saved;
    const { text, hasInstances } = outlineOf(value);
    // Anything else, such as a client or a cache of promises, is made again.
    if (hasInstances || isIterator(value)) outlines.push(hasInstances ? text : null);
    return [];
  });
  const fields = captured.assigned.flatMap(({ inner, value, fieldOf }) => {
    const saved = fieldOf === undefined ? [] : ifStorable(saver, [fieldOf, inner.slice(1), value], name);
    if (saved.length === 0) outlines.push(outlineOf(value).text);
    return saved;
  });
  return { fixed: outlines.includes(null) ? null : digestOf(outlines.join()), objects, fields };
}

/** Only Node can look into a closure, so only there does anything come here. */
function digestOf(text: string): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(text).digest("base64");
}

function ifStorable(saver: Saver, value: unknown, name: string): Saved[] {
  try {
    return [saver.save(value)];
  } catch (cause) {
    if (!(cause instanceof RangeError)) return [];
    throw new Error(`what ${JSON.stringify(name)} closes over cannot be stored: ${cause.message}`, { cause });
  }
}
