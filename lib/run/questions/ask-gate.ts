// The gate of an `ask`: it puts the question, and opens once there is an answer for the operator to add.
import type { RecordBatch } from "apache-arrow";
import { type Awaitable, isPending } from "../../../actors/awaitable.ts";
import type { Gate } from "../../../actors/schedule.ts";
import { type AnswerColumns, answeredAsk, readAnswer } from "../../operators/ask.ts";
import { tableOf } from "../../tables/table-of.ts";
import type { Row } from "../../tables/value.ts";
import type { Node } from "../../workflow/graph.ts";
import type { Iteration } from "../loops/iteration.ts";
import { type Answer, type Asker, questionId } from "./asking.ts";

export class AskGate {
  readonly definition = answeredAsk(() => this.#answer);
  readonly #node: Node;
  readonly #asker: Asker;
  #answer: Answer = {};
  /** Gives, or throws, what came of the wait. */
  #outcome: { get?: () => Answer | "park" } | undefined;
  /** How often in a row the question with this id has been put, with no answer and no parking in between. */
  #tried: { readonly id: string; readonly attempt: number } | undefined;

  constructor(node: Node, asker: Asker) {
    this.#node = node;
    this.#asker = asker;
  }

  readonly gate: Gate = (state, [batches = []]) => {
    const waited = this.#outcome?.get;
    this.#outcome = undefined;
    const answer = waited ? waited() : this.#put(state as Iteration | undefined, batches);
    if (isPending(answer)) {
      // An abandoned attempt's answer lands in an object that nothing reads.
      const outcome: { get?: () => Answer | "park" } = (this.#outcome = {});
      const until = answer.then(
        (value) => (outcome.get = () => value),
        (error: unknown) =>
          (outcome.get = () => {
            throw error;
          }),
      );
      return { reason: "answer", until };
    }
    this.#tried = undefined;
    return answer === "park" ? answer : void (this.#answer = answer);
  };

  reset(): void {
    this.#outcome = undefined;
  }

  #put(state: Iteration | undefined, batches: readonly RecordBatch[]): Awaitable<Answer | "park"> {
    const { id: operator, properties, policy } = this.#node;
    const table = tableOf(batches);
    if (table.numRows === 0) return {};
    const iterations = state?.path() ?? [];
    const id = questionId(operator, iterations);
    const columns = properties["columns"] as AnswerColumns;
    const { otherwise } = properties;
    this.#tried = { id, attempt: this.#tried?.id === id ? this.#tried.attempt + 1 : 1 };
    return this.#asker.ask({
      ...this.#tried,
      operator,
      iterations,
      rows: table.toArray() as Row[],
      columns,
      timeout: policy?.timeout,
      otherwise: otherwise === undefined ? undefined : readAnswer(columns, otherwise),
    });
  }
}
