import { andThen, type Awaitable, isPending } from "../../actors/awaitable.ts";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import type { Node } from "../workflow/graph.ts";
import type { Lifetime } from "./lifetime.ts";

/** What each operator's `setUp` gave: made at its first run, in whichever lane, and disposed of with the run. */
export class SharedValues {
  readonly #made = new Map<
    string,
    { readonly properties: Node["properties"]; readonly value: Awaitable<unknown> }
  >();

  constructor(readonly lifetime: Lifetime) {}

  /** Properties that come from variables need a new one when they change. */
  of(id: string, definition: OperatorDefinition, properties: Node["properties"]): Awaitable<unknown> {
    if (!definition.setUp) return undefined;
    const made = this.#made.get(id);
    if (made?.properties === properties) return made.value;
    const value = definition.setUp(properties, { id, signal: this.lifetime.signal });
    this.#made.set(id, { properties, value });
    // One that failed is made again, should the operator be tried again.
    if (isPending(value)) value.then(undefined, () => this.#made.delete(id));
    if (definition.dispose)
      this.lifetime.atEnd(() => andThen(value, (shared) => definition.dispose?.(shared)));
    return value;
  }
}
