// `map` and `filter` a row at a time, where each row has attempts of its own, or some wait for an answer.
import type { RecordBatch } from "apache-arrow";
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import type { Errand, ErrandAttempt, Errands } from "../../../actors/operator.ts";
import { SnippetError } from "../../snippets/host.ts";
import { concatBatches } from "../../tables/concat-batches.ts";
import { sameColumnsThroughout } from "../../tables/same-columns-throughout.ts";
import { sliceBatch } from "../../tables/slice-batch.ts";
import type { Node } from "../../workflow/graph.ts";
import type { OperatorHooks } from "../../operators/define-operator.ts";
import type { Iteration } from "../loops/iteration.ts";
import { rowsBefore } from "../run-error.ts";
import { AttemptTeller } from "./attempt-teller.ts";
import type { Site, SiteNeeds } from "./site.ts";
import { rateOf, TurnGate } from "./turn-gate.ts";

/** A batch costs a kilobyte whatever it holds. */
const MOST_SINGLE_ROWS = 512;

/** Opens the operator for one attempt on these rows, the first of which is that far into its input. */
export type RunRows = (
  rows: RecordBatch,
  first: number,
  attempt: ErrandAttempt,
  onSite: (site: Site) => void,
) => Awaitable<RecordBatch>;

export class RowByRow {
  readonly #fit = sameColumnsThroughout();
  #awaitsAnswer = false;

  constructor(
    readonly node: Node,
    readonly needs: SiteNeeds,
    readonly state: Iteration | undefined,
    readonly errands: Errands,
    readonly runRows: RunRows,
  ) {}

  hooks(first: () => number): OperatorHooks {
    return {
      batch: (batch) => this.#batch(batch, first()).then((made) => made && this.#fit(made)),
      // Only now, so that all the rows' questions go out together.
      finish: () => (this.#awaitsAnswer ? this.errands.run({ gate: () => "park", attempt() {} }) : undefined),
    };
  }

  async #batch(batch: RecordBatch, first: number): Promise<RecordBatch | undefined> {
    if (batch.numRows === 0 || !this.node.policy) {
      const whole = await this.errands.run(this.#plain(batch, first));
      if (whole || batch.numRows === 1) return whole;
    }
    const [packed, single]: [RecordBatch[], RecordBatch[]] = [[], []];
    for (let row = 0; row < batch.numRows; row++) {
      const made = await this.errands.run(this.#attempted(sliceBatch(batch, row, row + 1), first + row));
      if (made && single.push(made) === MOST_SINGLE_ROWS) packed.push(concatBatches(single.splice(0)));
    }
    return this.#awaitsAnswer ? undefined : concatBatches([...packed, ...single]);
  }

  #plain(rows: RecordBatch, first: number): Errand<RecordBatch | undefined> {
    let site: Site | undefined;
    return {
      attempt: (attempt) => this.runRows(rows, first, attempt, (made) => (site = made)),
      onFailed({ cause }) {
        if (cause instanceof SnippetError) rowsBefore.set(cause, first);
      },
      insteadOfParking: () =>
        site?.awaitsAnswer ? ((this.#awaitsAnswer = true), { value: undefined }) : undefined,
    };
  }

  #attempted(rows: RecordBatch, row: number): Errand<RecordBatch | undefined> {
    const { node, needs, state } = this;
    const plain = this.#plain(rows, row);
    if (!node.policy) return plain;
    const teller = new AttemptTeller(needs.reporter, node.id, { row });
    const gate = node.policy.rate && new TurnGate(needs, rateOf(node, "rate"), false);
    return {
      retry: teller.retryOf(node.policy, state),
      timeout: node.policy.timeout,
      gate: () => gate && andThen(gate.pass(), (answer) => teller.waiting(answer, state)),
      leaveGate: () => gate?.drop(),
      attempt: (attempt) => (teller.started(attempt.number, state), plain.attempt(attempt)),
      conclude: (made) => (teller.ended(), made),
      insteadOfParking: () => (teller.ended(), plain.insteadOfParking!()),
      onFailed(failure, next) {
        plain.onFailed!(failure, next);
        teller.ended(next === "abandoned" ? undefined : { ...failure, operator: node.id, state });
      },
    };
  }
}
