// Presents an operator definition to the kernel: tables in, rows in any form out, and variables for the state hook.
import { RecordBatch, type Schema, Table } from "apache-arrow";
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import type { Batches, Operator, OperatorRun } from "../../actors/operator.ts";
import type { Iteration } from "./loops/iteration.ts";
import type {
  Emitted,
  OperatorContext,
  OperatorDefinition,
  OperatorHooks,
} from "../operators/define-operator.ts";
import { isRecord } from "../validation/is-record.ts";
import { copyVariables } from "../snippets/copy-variables.ts";
import { sameValue } from "../tables/same-value.ts";
import { tableOf } from "../tables/table-of.ts";
import { toBatches } from "../tables/to-batches.ts";
import { lookUp, type Node } from "../workflow/graph.ts";
import { type FileLedger, fileNotes } from "../files/file-ledger.ts";
import type { Hosts } from "./hosts.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Reporter } from "./reporter.ts";
import type { SharedValues } from "./shared-values.ts";
import type { Tally } from "./tally.ts";

interface OperatorNeeds {
  readonly hosts: Hosts;
  readonly files: FileLedger;
  readonly tally: Tally;
  readonly reporter: Reporter;
  readonly lifetime: Lifetime;
  readonly shared: SharedValues;
}

const NOTHING: Batches = [];
const NO_TABLES: ReadonlyMap<string, Table> = new Map();

/** `counted` is false for all but one of the workers of an operator, whose runs count once. */
export function adaptOperator(
  node: Node,
  definition: OperatorDefinition,
  { hosts, files, tally, reporter, lifetime, shared }: OperatorNeeds,
  counted: boolean,
): Operator {
  const { id } = node;
  const { events } = reporter;
  const { signal } = shared.lifetime;
  const tableNames = node.inputs.flatMap(({ table }) => table ?? []);
  const tables = new WeakMap<readonly RecordBatch[], Table>();
  const warn = (message: string): void => reporter.warn({ operator: id, message });
  /** The hooks of a run that has begun and not finished. */
  let unfinished: OperatorHooks | undefined;
  lifetime.atEnd(() => unfinished?.abort?.());

  function tableFor(batches: readonly RecordBatch[]): Table {
    const table = tables.get(batches) ?? tableOf(batches);
    tables.set(batches, table);
    return table;
  }

  function begin(hooks: OperatorHooks, state: Iteration | undefined): OperatorRun {
    let hint: Schema | undefined;
    return {
      state,
      batch(batch, port) {
        hint = batch.schema;
        return hooks.batch ? asBatches(hooks.batch(batch, port), hint) : NOTHING;
      },
      finish: () => asBatches(hooks.finish?.(), hint, () => (unfinished = undefined)),
    };
  }

  return {
    open(given: Iteration | undefined, dependees) {
      let state = given;
      if (counted) tally.countRun(id);
      if (counted && events.observed) events.next({ type: "operatorStarted", operator: id });
      const context: OperatorContext = {
        id,
        directory: files.directory,
        ...fileNotes(files, id, given),
        signal,
        warn,
        inLoop: state !== undefined,
        tables:
          dependees.length === 0
            ? NO_TABLES
            : new Map(tableNames.map((name, port) => [name, tableFor(dependees[port] ?? [])])),
        variables: () => state?.variables() ?? {},
        snippet(name) {
          const snippet = lookUp(node.snippets, name);
          const host = hosts.get(snippet.language);
          return andThen(state?.scope(snippet.language) ?? [], (scope) => ({ snippet, host, scope }));
        },
      };
      const opened = andThen(shared.of(node, definition), (value) =>
        definition.open(node.properties, context, value),
      );
      return andThen(opened, (hooks) => {
        if (typeof hooks !== "object" || hooks === null)
          throw new TypeError(`"open" must return an object of hooks`);
        if (signal.aborted) return andThen(hooks.abort?.(), () => begin({}, state));
        unfinished = hooks;
        if (!state || !hooks.state) return begin(hooks, state);
        return andThen(runStateHook(id, hooks, state), (changed) => begin(hooks, (state = changed)));
      });
    },
  };
}

function runStateHook(id: string, hooks: OperatorHooks, state: Iteration): Awaitable<Iteration> {
  // The hook gets a copy, or what it changed in place would reach other branches, or look unchanged.
  return andThen(state.variables(), (before) =>
    andThen(hooks.state?.(copyVariables(before)), (after) => {
      if (after === undefined || after === null) return state;
      if (!isRecord(after))
        throw new TypeError("the state hook must return an object of variables, or nothing");
      if (Object.hasOwn(after, "table")) throw new TypeError(`the state hook set "table", which is reserved`);
      // A hook may hand back all that it was given; what is the same is no change, and cannot conflict.
      const changed = Object.entries(after).filter(
        ([name, value]) => !Object.hasOwn(before, name) || !sameValue(before[name], value),
      );
      return changed.length === 0 ? state : state.change(id, Object.fromEntries(changed));
    }),
  );
}

function asBatches(emitted: Emitted, hint: Schema | undefined, done?: () => void): Awaitable<Batches> {
  return andThen<unknown, Batches>(emitted, (value) => {
    if (isAsyncIterable(value)) return pullAsync(value, hint, done);
    if (isSequence(value)) return pull(value, hint, done);
    const batches = toBatches(value, hint);
    done?.();
    return batches;
  });
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}

/** A generator, or a list of tables and batches. A list of rows is one batch, and no sequence. */
function isSequence(value: unknown): value is Iterable<unknown> {
  if (Array.isArray(value)) return value[0] instanceof RecordBatch || value[0] instanceof Table;
  return typeof (value as Partial<Iterator<unknown>> | null | undefined)?.next === "function";
}

function* pull(
  items: Iterable<unknown>,
  hint: Schema | undefined,
  done?: () => void,
): Generator<RecordBatch> {
  for (const item of items) yield* toBatches(item, hint);
  done?.();
}

async function* pullAsync(
  items: AsyncIterable<unknown>,
  hint: Schema | undefined,
  done?: () => void,
): AsyncGenerator<RecordBatch> {
  for await (const item of items) yield* toBatches(item, hint);
  done?.();
}
