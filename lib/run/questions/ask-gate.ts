// The gate of an `ask`: it puts the question, and opens once there is an answer for the operator to add.
import type { RecordBatch } from "apache-arrow";
import { type Awaitable, isPending } from "../../../actors/awaitable.ts";
import type { Gate } from "../../../actors/schedule.ts";
import { type AnswerColumns, answeredAsk } from "../../operators/ask.ts";
import { tableOf } from "../../tables/table-of.ts";
import type { Row } from "../../tables/value.ts";
import type { Node } from "../../workflow/graph.ts";
import type { Iteration } from "../loops/iteration.ts";
import { type Answer, questionId } from "./question.ts";
import type { Asker } from "./questions.ts";

export class AskGate {
  readonly definition = answeredAsk(() => this.#answer);
  #answer: Answer = {};
  /** Gives, or throws, what came of the wait. */
  #outcome: { get?: () => Answer | "park" } | undefined;

  /** `asks` are this operator, and those whose questions go out with its own if the run parks. */
  constructor(
    readonly asks: readonly Node[],
    readonly asker: Asker,
  ) {}

  readonly gate: Gate = (state, dependees) => {
    const put = (port: number): Awaitable<Answer | "park"> =>
      this.#put(this.asks[port]!, state as Iteration | undefined, dependees[port] ?? []);
    const waited = this.#outcome?.get;
    this.#outcome = undefined;
    const answer = waited ? waited() : put(0);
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
      return { reason: "answer", until, timed: true };
    }
    if (answer !== "park") return void (this.#answer = answer);
    const others = this.asks.slice(1).map((_, index) => put(index + 1));
    return others.some(isPending) ? Promise.all(others.map(async (each) => each)).then(() => answer) : answer;
  };

  reset(): void {
    this.#outcome = undefined;
  }

  #put(
    { id: operator, properties }: Node,
    state: Iteration | undefined,
    batches: readonly RecordBatch[],
  ): Awaitable<Answer | "park"> {
    const table = tableOf(batches);
    if (table.numRows === 0) return {};
    const iterations = state?.path() ?? [];
    const columns = properties["columns"] as AnswerColumns;
    return this.asker.ask({
      id: questionId(operator, iterations),
      operator,
      iterations,
      rows: table.toArray() as Row[],
      columns,
    });
  }
}
