import { andThen, type Awaitable, isPending } from "../../actors/awaitable.ts";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import type { Node } from "../workflow/graph.ts";
import type { Lifetime } from "./lifetime.ts";

/** What each operator's `setUp` gave: made at its first run, in whichever lane, and disposed of with the run. */
export class SharedValues {
  readonly #values = new Map<string, Awaitable<unknown>>();

  constructor(readonly lifetime: Lifetime) {}

  of({ id, properties }: Node, definition: OperatorDefinition): Awaitable<unknown> {
    if (!definition.setUp || this.#values.has(id)) return this.#values.get(id);
    const made = definition.setUp(properties, { id, signal: this.lifetime.signal });
    this.#values.set(id, made);
    // One that failed is made again, should the operator be tried again.
    if (isPending(made)) made.then(undefined, () => this.#values.delete(id));
    this.lifetime.atEnd(() => andThen(made, (value) => definition.dispose?.(value)));
    return made;
  }
}
