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

const builtIns = new WeakMap<Attempt, object>();

/** Inherited and not enumerable, so that a snippet which spreads or lists its scope finds only its own names. */
export function withAttempt<T extends object>(variables: T, attempt: Attempt | undefined): T {
  if (!attempt) return variables;
  let inherited = builtIns.get(attempt);
  if (!inherited) {
    inherited = Object.create(Object.prototype, {
      attempt: { value: attempt.number, writable: true },
      signal: { value: attempt.signal, writable: true },
    }) as object;
    builtIns.set(attempt, inherited);
  }
  return Object.setPrototypeOf(variables, inherited) as T;
}
