// Snapshots of a loop's variables, which the next `update` changes in place.
import { Table } from "apache-arrow";
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import type { Namespace, Variables } from "../../snippets/host.ts";
import { describeVariables } from "./describe-variables.ts";
import type { TracedVariable } from "./records.ts";

/**
 * Reading Python's variables copies them whole, so a list that grows with every iteration would make a
 * recorded loop quadratic. Large reads draw on an allowance, in items, that time refills.
 */
const allowance = { free: 500, most: 1_000_000, perMillisecond: 100 };

export class VariableReader {
  #credit = allowance.most;
  #refilledAt: number;
  readonly #large = new WeakSet<Namespace>();
  readonly #now: () => number;

  constructor(now = (): number => performance.now()) {
    this.#now = now;
    this.#refilledAt = now();
  }

  /**
   * The variables as they are now, even if the answer comes later, with those that are `coming` laid over them.
   * Nothing if they cannot be afforded.
   */
  read(namespace: Namespace, atAnyCost = false, coming?: Variables): Awaitable<TracedVariable[] | undefined> {
    if (!atAnyCost && this.#large.has(namespace) && !this.#hasCredit()) return undefined;
    return andThen(namespace.read(), (variables) => {
      if (namespace.language !== "javascript") this.#charge(namespace, variables);
      return describeVariables(coming ? { ...variables, ...coming } : variables);
    });
  }

  #hasCredit(): boolean {
    const now = this.#now();
    const earned = (now - this.#refilledAt) * allowance.perMillisecond;
    this.#credit = Math.min(allowance.most, this.#credit + earned);
    this.#refilledAt = now;
    return this.#credit > 0;
  }

  #charge(namespace: Namespace, variables: Variables): void {
    const weight = weigh(variables, 0);
    if (weight <= allowance.free) return void this.#large.delete(namespace);
    this.#large.add(namespace);
    this.#credit -= weight;
  }
}

/** Roughly how many items a value holds. */
function weigh(value: unknown, depth: number): number {
  if (typeof value === "string" || value instanceof Uint8Array) return 1 + value.length / 100;
  if (typeof value !== "object" || value === null || depth === 4) return 1;
  if (Table.isTable(value)) return value.numRows * value.numCols;
  const items: Iterable<unknown> =
    value instanceof Map || value instanceof Set ? value.values() : Object.values(value);
  let weight = 1;
  for (const item of items) weight += weigh(item, depth + 1);
  return weight;
}
