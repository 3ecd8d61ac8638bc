import type { Attempt, Scope, Variables } from "../host.ts";

/** A namespace of this language. */
export interface Visible {
  readonly visible: Variables;
}

/** The users' variables in one new object. */
export function flattenScope(scope: Scope): Record<string, unknown> {
  let variables: Record<string, unknown> | undefined;
  for (const layer of scope) {
    if ("attempt" in layer) continue;
    const values = "values" in layer ? layer.values : (layer.namespace as Partial<Visible>).visible;
    variables = variables ? { ...variables, ...values } : { ...values };
  }
  return variables ?? {};
}

/** A global of the same name is the user's, and wins. */
export function builtInsOf({ number, signal }: Attempt): Variables {
  const all = Object.entries({ attempt: number, signal });
  return Object.fromEntries(all.filter(([name, value]) => value && !(name in globalThis)));
}

const builtIns = new WeakMap<Attempt, object>();

/** Inherited and not enumerable, so that a snippet which spreads or lists its scope finds only its own names. */
export function withAttempt<T extends object>(
  variables: T,
  attempt: Attempt | undefined,
  withheld: readonly string[],
): T {
  if (!attempt) return variables;
  let inherited = withheld.length === 0 && builtIns.get(attempt);
  if (!inherited) {
    inherited = {};
    for (const [name, value] of Object.entries(builtInsOf(attempt)))
      if (!withheld.includes(name)) Object.defineProperty(inherited, name, { value, writable: true });
    if (withheld.length === 0) builtIns.set(attempt, inherited);
  }
  return Object.setPrototypeOf(variables, inherited) as T;
}
