// What functions close over is saved after the variables, so that an object which both hold stays one object.
import { capturedBy } from "./captured-by.ts";
import { Places } from "./places.ts";
import { type Saved, Saver } from "./saver.ts";

/** A function's name; how its bindings stood, or null if it draws on an iterator; and the objects, by key. */
export type SavedClosure = readonly [
  "closure",
  name: string,
  bindings: string | null,
  objects: readonly Saved[],
];

export class Closures {
  readonly #captured;
  readonly #objects: Places;
  readonly #initial: Places | undefined;

  /** `functions` are those that `initialization` made, and `initial` the other objects that it made. */
  constructor(functions: ReadonlyMap<string, object>, initialization: unknown, initial: Places | undefined) {
    this.#captured = capturedBy(functions, initialization);
    const objects = [...this.#captured.values()].flatMap((each) => [...each.objects]);
    this.#objects = new Places(Object.fromEntries(objects), 0);
    this.#initial = initial;
  }

  readonly places: Pick<Places, "pathOf" | "at"> = {
    pathOf: (object) => this.#initial?.pathOf(object) ?? this.#objects.pathOf(object),
    at: (path) => this.#initial?.at(path) ?? this.#objects.at(path),
  };

  save(saver: Saver): [string, SavedClosure][] {
    return [...this.#captured].flatMap(([name, { objects, bindings }]) => {
      if (objects.size + bindings.length === 0) return [];
      const values = [...objects.values()];
      const iterates = values.some((each) => typeof Reflect.get(each, "next") === "function");
      const saved = values.flatMap((each) => ifStorable(saver, each, name));
      return [[`${name}()`, ["closure", name, iterates ? null : this.#bindingsOf(name), saved]]];
    });
  }

  /** For each function, a text that changes with what it closes over. */
  digests(): [string, string][] {
    return this.save(new Saver()).map(([, saved]) => [saved[1], JSON.stringify(saved)]);
  }

  /** Whether the function, made anew and its objects filled, is as it was. */
  isWhole([, name, bindings]: SavedClosure): boolean {
    return !this.#captured.has(name) || bindings === this.#bindingsOf(name);
  }

  #bindingsOf(name: string): string {
    const { bindings } = this.#captured.get(name)!;
    return JSON.stringify(bindings.map((value) => ifStorable(new Saver(), value, name)));
  }
}

/** Anything else, such as a client, is made again. */
function ifStorable(saver: Saver, value: unknown, name: string): Saved[] {
  try {
    return [saver.save(value)];
  } catch (cause) {
    if (!(cause instanceof RangeError)) return [];
    throw new Error(`what ${JSON.stringify(name)} closes over cannot be stored: ${cause.message}`, { cause });
  }
}
