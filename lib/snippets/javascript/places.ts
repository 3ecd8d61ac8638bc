import type { Variables } from "../host.ts";

/** A variable's name, and then a position in each list, object, map or set on the way. */
export type Path = readonly [name: string, ...positions: number[]];

interface Place {
  readonly within: Place | undefined;
  readonly step: string | number;
}

/** Where objects lie among some variables, so that their counterparts can be found in another process. */
export class Places {
  readonly #variables: Variables;
  #places: Map<object, Place> | undefined;
  #objects: Map<string, object> | undefined;

  constructor(variables: Variables) {
    this.#variables = variables;
  }

  get objects(): Iterable<object> {
    return this.#all().keys();
  }

  pathOf(object: object): Path | undefined {
    const steps = [];
    for (let place = this.#all().get(object); place; place = place.within) steps.unshift(place.step);
    return steps.length > 0 ? (steps as unknown as Path) : undefined;
  }

  at(path: Path): object | undefined {
    this.#objects ??= new Map(Array.from(this.objects, (each) => [JSON.stringify(this.pathOf(each)), each]));
    return this.#objects.get(JSON.stringify(path));
  }

  #all(): Map<object, Place> {
    return (this.#places ??= walk(this.#variables));
  }
}

function walk(variables: Variables): Map<object, Place> {
  const places = new Map<object, Place>();
  const note = (value: unknown, within: Place | undefined, step: string | number): void => {
    if (typeof value === "object" && value !== null && !places.has(value))
      places.set(value, { within, step });
  };
  // By name, since a restored namespace may hold them in another order.
  for (const name of Object.keys(variables).toSorted()) note(variables[name], undefined, name);
  for (const [object, place] of places)
    itemsOf(object).forEach((item, position) => note(item, place, position));
  return places;
}

function itemsOf(object: object): readonly unknown[] {
  if (Array.isArray(object)) return object;
  if (object instanceof Map) return [...object].flat();
  if (object instanceof Set) return [...object];
  const prototype: unknown = Object.getPrototypeOf(object);
  return prototype === null || prototype === Object.prototype ? Object.values(object) : [];
}
