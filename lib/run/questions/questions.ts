// The questions of one run, and where their answers come from: the caller's `answers`, a store, or `onAsk`.
import type { Awaitable } from "../../../actors/awaitable.ts";
import { type AnswerColumns, readAnswer } from "../../operators/ask.ts";
import { sameValue } from "../../tables/same-value.ts";
import type { Problem } from "../../validation/workflow-error.ts";
import { asksOf } from "../../workflow/asking.ts";
import type { Graph } from "../../workflow/graph.ts";
import type { RunOptions } from "../options.ts";
import type { Reporter } from "../reporter.ts";
import { type Answer, type Question, questionId, rowsDigest } from "./question.ts";
import { toJson } from "../../tables/to-json.ts";

/** What an `ask` needs of its run, in whichever lane or thread. */
export interface Asker {
  /** Gives a valid answer, or `park` if the run is to end and wait for one. */
  ask(question: Question): Awaitable<Answer | "park">;
}

export class Questions implements Asker {
  /** Those that the run has parked on. */
  readonly open = new Map<string, Question>();
  /**
   * The caller's answers that have been used, which a store keeps and restores. Not those of `onAsk`: the rows
   * that they were about may not be committed, and could come out differently after a resume.
   */
  readonly saved: string[] = [];
  readonly #used = new Map<string, Answer>();
  /** The digest of the rows that each saved question was about. */
  readonly #about = new Map<string, string | undefined>();
  readonly #given: Map<string, unknown>;
  readonly #onAsk: RunOptions["onAsk"];
  readonly #events: Reporter["events"];
  readonly #pending = new Map<string, (answer: unknown) => void>();

  constructor({ answers, onAsk }: RunOptions, { events }: Reporter) {
    this.#given = new Map(Object.entries(answers ?? {}));
    this.#onAsk = onAsk;
    this.#events = events;
  }

  restore(texts: readonly string[]): void {
    for (const text of texts) {
      this.saved.push(text);
      const [id, answer, digest] = JSON.parse(text) as [string, Answer | null, string?];
      this.#about.set(id, digest);
      if (answer) this.#used.set(id, answer);
      else this.#used.delete(id);
    }
  }

  /** Whether asking this would get somewhere, and not park. */
  canAnswer(id: string): boolean {
    return this.#onAsk !== undefined || this.#used.has(id) || this.#given.has(id);
  }

  /** The ids of the caller's answers that no question has come for. */
  get unused(): string[] {
    return [...this.#given.keys()].filter((id) => !this.#used.has(id));
  }

  ask(question: Question): Awaitable<Answer | "park"> {
    const { id, columns } = question;
    const digest = this.#about.has(id) || this.#given.has(id) ? rowsDigest(question) : undefined;
    if ((this.#about.get(id) ?? digest) !== digest) {
      // Its iteration has been made again, as after Loop End refused it. Nobody has seen these rows.
      this.restore([JSON.stringify([id, null, digest])]);
      this.#given.delete(id);
    }
    const known = this.#used.get(id) ?? this.#given.get(id);
    if (known !== undefined) {
      const answer = readAnswer(columns, known);
      if (!this.#used.has(id)) this.restore([JSON.stringify([id, toJson(answer), digest])]);
      this.open.delete(id);
      return answer;
    }
    if (this.#onAsk) return this.#askCaller(question, this.#onAsk);
    this.open.set(id, question);
    this.#events.next({ type: "asked", question });
    return "park";
  }

  /** Answers in `onAsk`'s stead. Throws on an answer that is not valid, and the question then stays open. */
  answer(id: string, answer: unknown): void {
    const settle = this.#pending.get(id);
    if (!settle) throw new Error(`no question ${JSON.stringify(id)} is waiting for an answer`);
    settle(answer);
  }

  /** What is wrong with the caller's answers, also against those that a store has restored. */
  problems(graph: Graph): Problem[] {
    const columnsByName = new Map(
      asksOf(graph).map(({ id, properties }) => [questionId(id, []), properties["columns"] as AnswerColumns]),
    );
    return [...this.#given].flatMap(([id, given]) => {
      const problem = (cause: string): Problem => ({
        message: `the answer to ${JSON.stringify(id)}: ${cause}`,
      });
      const columns = columnsByName.get(id.replace(/@[\d.]+$/, ""));
      if (!columns) return problem("no operator of this workflow asks a question with that id");
      try {
        const [answer, used] = [readAnswer(columns, given), this.#used.get(id)];
        return !used || sameValue(readAnswer(columns, used), answer)
          ? []
          : problem("the run has gone on with another answer");
      } catch (error) {
        return problem((error as Error).message);
      }
    });
  }

  #askCaller(question: Question, onAsk: NonNullable<RunOptions["onAsk"]>): Promise<Answer> {
    const { id, columns } = question;
    return new Promise((resolve, reject) => {
      const settle = (given: unknown): void => {
        resolve(readAnswer(columns, given));
        // A retry has asked again by now, or the other way of answering was first.
        if (this.#pending.get(id) !== settle) return;
        this.#pending.delete(id);
        this.#events.next({ type: "answered", id });
      };
      this.#pending.set(id, settle);
      this.#events.next({ type: "asked", question });
      new Promise((give) => give(onAsk(question))).then(settle).catch((error: unknown) => {
        if (this.#pending.get(id) === settle) this.#pending.delete(id);
        reject(error);
      });
    });
  }
}
