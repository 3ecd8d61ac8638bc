// Stops a source once the limits after it are full. Were they to tell it so by a message, the place where it stops
// would depend on the interleaving, and in materialized mode they would come too late. So the source takes each
// batch through the operators up to those limits itself, and their workers hand on what came of that.
import type { RecordBatch } from "apache-arrow";
import { andThen } from "../../actors/awaitable.ts";
import { PARKED } from "../../actors/messages.ts";
import type { Attempt, Batches, Errands, Operator, OperatorRun } from "../../actors/operator.ts";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import { input } from "../operators/input.ts";
import type { Variables } from "../snippets/host.ts";
import type { Node } from "../workflow/graph.ts";
import type { Branch } from "../workflow/limited-sources.ts";
import { AdaptedOperator, type OperatorNeeds } from "./adapt-operator.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Asker } from "./questions/asking.ts";
import { FailureElsewhere, runErrorFrom } from "./run-error.ts";

export type Wrap = (operator: Operator) => Operator;

/** For each operator concerned, what its worker is to run. */
export function stopEarly(sources: readonly Branch[], needs: OperatorNeeds): Map<string, Wrap> {
  const wraps = new Map<string, Wrap>();
  function stageOf({ node, next }: Branch): Stage {
    const stage = new Stage(node, next.map(stageOf), needs);
    wraps.set(node.id, (operator) => changing(operator, (run) => stage.handOn(run)));
    return stage;
  }
  for (const { node, next } of sources) {
    const stages = next.map(stageOf);
    const again = node.definition === input && needs.hasJournal ? repeatable(needs.lifetime) : undefined;
    wraps.set(node.id, (operator) =>
      changing(operator, (run, { errands }) => ({
        ...run,
        finish: () =>
          andThen(run.finish(), (batches) => whileWanted(again?.(batches) ?? batches, stages, errands)),
      })),
    );
  }
  return wraps;
}

function changing(operator: Operator, change: (run: OperatorRun, attempt: Attempt) => OperatorRun): Operator {
  return { open: (...given) => andThen(operator.open(...given), (run) => change(run, given[2])) };
}

/** The caller's rows can be pulled only once. So a source that runs again gives those that it had, and then the rest. */
function repeatable(lifetime: Lifetime): (batches: Batches) => Batches {
  const pulled: Promise<IteratorResult<RecordBatch>>[] = [];
  let source: AsyncGenerator<RecordBatch> | undefined;
  lifetime.atEnd(() => void source?.return(undefined).catch(() => {}));
  return async function* (batches) {
    source ??= (async function* () {
      yield* batches;
    })();
    for (let at = 0; ; at++) {
      const next = await (pulled[at] ??= source.next());
      if (next.done) return;
      yield next.value;
    }
  };
}

async function* whileWanted(
  batches: Batches,
  stages: readonly Stage[],
  errands: Errands,
): AsyncGenerator<RecordBatch> {
  for (const stage of stages) await stage.reset();
  for await (const batch of batches) {
    for (const stage of stages) await stage.take(batch, errands);
    yield batch;
    if (stages.every(({ isFull }) => isFull) || stages.some(({ awaitsAnswer }) => awaitsAnswer)) break;
  }
  // Rows that wait for an answer park there.
  for (const stage of stages) await stage.finish();
}

class Stage {
  /** Undefined until the source has run, which after a resume it may have done in another process. */
  #made: RecordBatch[] | undefined;
  #run: OperatorRun | undefined;
  #wanted = Infinity;
  #hasParked = false;
  readonly operator: AdaptedOperator;
  readonly parameters: Variables;

  constructor(
    readonly node: Node,
    readonly next: readonly Stage[],
    needs: OperatorNeeds,
  ) {
    const ask: Asker["ask"] = (asking) =>
      andThen(needs.questions.ask(asking), (answer) => ((this.#hasParked ||= answer === "park"), answer));
    const definition = node.definition as OperatorDefinition;
    const adaptation = { counted: false, abandonable: false };
    this.operator = new AdaptedOperator(node, definition, { ...needs, questions: { ask } }, adaptation);
    this.parameters = needs.parameters;
  }

  /** Then nobody knows yet whether the limits are full. */
  get awaitsAnswer(): boolean {
    return this.#hasParked || this.next.some(({ awaitsAnswer }) => awaitsAnswer);
  }

  get isFull(): boolean {
    return this.#wanted <= 0 || (this.next.length > 0 && this.next.every(({ isFull }) => isFull));
  }

  /** A source runs again after a snippet on its way has parked. */
  async reset(): Promise<void> {
    if (this.#run) await this.operator.abandon(PARKED);
    [this.#made, this.#run, this.#wanted, this.#hasParked] = [undefined, undefined, Infinity, false];
    for (const stage of this.next) await stage.reset();
  }

  async finish(): Promise<void> {
    await this.#run?.finish();
    for (const stage of this.next) await stage.finish();
  }

  async take(batch: RecordBatch, errands: Errands): Promise<void> {
    if (this.isFull) return;
    const { id, definition, properties, bind } = this.node;
    try {
      if (!this.#run) {
        this.#run = await this.operator.open(undefined, [], { number: 1, errands });
        this.#wanted =
          (definition as OperatorDefinition).rowsWanted?.(bind?.(this.parameters) ?? properties) ?? Infinity;
      }
      this.#made ??= [];
      this.#wanted -= batch.numRows;
      for await (const made of await this.#run.batch(batch, 0)) {
        this.#made.push(made);
        for (const stage of this.next) await stage.take(made, errands);
      }
    } catch (cause) {
      if (cause instanceof FailureElsewhere) throw cause;
      this.operator.endAttempt({ cause });
      throw new FailureElsewhere(runErrorFrom({ cause, operator: id }));
    }
  }

  handOn(run: OperatorRun): OperatorRun {
    return {
      ...run,
      batch: (batch, port) => this.#made?.splice(0) ?? run.batch(batch, port),
      finish: () => andThen(run.finish(), (last) => this.#made?.splice(0) ?? last),
    };
  }
}
