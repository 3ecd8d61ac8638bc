// The content of a state frame. It refers to the loop's table and variables, and copies neither.
import type { Table } from "apache-arrow";
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import type { StampedState } from "../../../actors/messages.ts";
import type { LoopState } from "../../../actors/operator.ts";
import type { Language, Layer, Namespace, Scope, Variables } from "../../snippets/host.ts";
import type { ColumnMatcher } from "../../tables/column-matcher.ts";
import { addChanges, changedValues, type Changes, combineChanges, noChanges } from "./changes.ts";
import type { Parts } from "./split-each.ts";
import { fatal } from "../../../actors/fatal.ts";
import type { LoopEndProperties } from "../../operators/loop-end.ts";

/** The iteration of each loop, from 0, outermost first. */
export type IterationPath = readonly { readonly loop: string; readonly iteration: number }[];

export type Limits = Pick<LoopEndProperties, "maxIterations" | "maxFailures">;

/** How often variables have been edited from outside, which outdates every copy of them. */
let edits = 0;

/** One entry into a loop, from `initialization` to the last `condition`. */
export interface Entry {
  readonly loop: string;
  readonly table: Table;
  /** Changed in place by Loop End, which the schedule puts after everything that reads it. */
  readonly namespace: Namespace;
  readonly outer: Iteration | undefined;
  readonly parts: Parts | undefined;
  /** The columns of the rows that Loop End has kept. */
  readonly columns: ColumnMatcher;
  /** With the values that variables gave them after `initialization`. */
  readonly limits?: Limits;
}

export class Iteration implements LoopState {
  readonly loop: string;
  readonly iteration: number;
  /** How many iterations of this entry were skipped before it. */
  readonly skipped: number;
  // Private, so that an inspector that serialises messages does not walk into tables.
  readonly #entry: Entry;
  readonly #changes: Changes;
  #values: Awaitable<Variables> | undefined;
  #edits = edits;

  constructor(entry: Entry, iteration: number, changes = noChanges, skipped = 0) {
    this.skipped = skipped;
    this.loop = entry.loop;
    this.iteration = iteration;
    this.#entry = entry;
    this.#changes = changes;
  }

  get entry(): Entry {
    return this.#entry;
  }

  get changes(): Changes {
    return this.#changes;
  }

  change(operator: string, values: Variables): Iteration {
    return new Iteration(
      this.#entry,
      this.iteration,
      addChanges(this.#changes, operator, values),
      this.skipped,
    );
  }

  combine(copy: Iteration): Iteration {
    if (copy.#entry !== this.#entry || copy.iteration !== this.iteration) {
      throw fatal(new Error(`states of two different iterations of ${JSON.stringify(this.loop)} met`));
    }
    if (copy.#changes === this.#changes) return this;
    return new Iteration(
      this.#entry,
      this.iteration,
      combineChanges(this.#changes, copy.#changes),
      this.skipped,
    );
  }

  edit(values: Variables): void {
    edits += 1;
    this.#entry.namespace.edit(values);
  }

  /** The variables in reach, for a snippet in this language. */
  scope(language: Language, outermost: Scope): Awaitable<Scope> {
    const { namespace, outer } = this.#entry;
    const changed: Scope = this.#changes.size === 0 ? [] : [{ values: changedValues(this.#changes) }];
    const withLayer = (around: Scope, own: Layer): Scope => [...around, own, ...changed];
    return andThen(outer?.scope(language, outermost) ?? outermost, (around) =>
      namespace.language === language
        ? withLayer(around, { namespace })
        : andThen(this.#ownValues(), (values) => withLayer(around, { values })),
    );
  }

  /** The same variables, as one object of JavaScript values. With `names`, others may be left out. */
  variables(names?: readonly string[]): Awaitable<Variables> {
    return andThen(this.#entry.outer?.variables(names) ?? {}, (around) =>
      andThen(names ? this.#entry.namespace.read(names) : this.#ownValues(), (own) => ({
        ...around,
        ...own,
        ...changedValues(this.#changes),
      })),
    );
  }

  /** As events tell it. */
  place(): { loop: string; iteration: number; outer?: IterationPath } {
    const { outer } = this.#entry;
    return { loop: this.loop, iteration: this.iteration, ...(outer && { outer: outer.path() }) };
  }

  path(): IterationPath {
    return [...(this.#entry.outer?.path() ?? []), { loop: this.loop, iteration: this.iteration }];
  }

  #ownValues(): Awaitable<Variables> {
    if (this.#edits !== edits) [this.#edits, this.#values] = [edits, undefined];
    return (this.#values ??= andThen(this.#entry.namespace.read(), (values) => (this.#values = values)));
  }
}

export function iterationIn({ content }: StampedState): Iteration {
  if (content instanceof Iteration) return content;
  throw new TypeError("a state document holds something other than an iteration");
}
