import type { Scope, Variables } from "../host.ts";

/** A namespace of this language. */
export interface Visible {
  readonly visible: Variables;
}

/** The parameters and the loops' variables, as the own properties of a new object that inherits from `base`. */
export function flattenScope(scope: Scope, base: object | null = null): Record<string, unknown> {
  const variables = Object.create(base) as Record<string, unknown>;
  for (const layer of scope) {
    if ("attempt" in layer) continue;
    Object.assign(
      variables,
      "values" in layer ? layer.values : (layer.namespace as Partial<Visible>).visible,
    );
  }
  return variables;
}

/** Gives `object` a name to be inherited. Assigning it makes a variable of the heir's own. */
export function lendName(object: object, name: string, get: () => unknown): void {
  Object.defineProperty(object, name, {
    configurable: true,
    get,
    set(this: object, value: unknown) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    },
  });
}
