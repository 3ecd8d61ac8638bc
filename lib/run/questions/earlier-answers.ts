// A store of format 2 kept answers by id, and no questions. This carries both over as each question is put again.
import { type AnswerColumns, readAnswer } from "../../operators/ask.ts";
import { sameValue } from "../../tables/same-value.ts";
import { toJson } from "../../tables/to-json.ts";
import { asksOf } from "../../workflow/asking.ts";
import type { StoredRun } from "../storage/store.ts";
import { type Answer, questionId, type Shown } from "./asking.ts";

/** A null answer takes back an earlier one. */
export type EarlierRecord = [id: string, answer: Answer | null, rowsDigest?: string];

export class EarlierAnswers {
  readonly #kept = new Map<string, EarlierRecord>();
  readonly #given = new Map<string, Answer>();
  /** The ids of the questions that the store waits at, outside lanes. */
  readonly #waitsAt = new Set<string>();
  /** By the id of each `ask`, in the first run on such a store. */
  #columns = new Map<string, AnswerColumns>();

  restore(record: EarlierRecord): void {
    this.#kept.set(record[0], record);
  }

  /** It asked at its checkpoint, and at the asks right after that which needed nothing from those. */
  adopt({ graph, schedule, loops }: Pick<StoredRun, "graph" | "schedule" | "loops">, position: number): void {
    const asks = asksOf(graph);
    this.#columns = new Map(
      asks.map(({ id, properties }) => [questionId(id, []), properties["columns"] as AnswerColumns]),
    );
    const asked = new Set<string | undefined>();
    for (const region of schedule.regions.slice(position)) {
      const ask = asks.find(({ id }) => id === region.workers[0]?.operator);
      if (!ask || asked.has(ask.inputs[0]?.from)) break;
      asked.add(ask.id);
      this.#waitsAt.add(questionId(ask.id, loops.get(region.loops.at(-1) ?? "")?.current?.path() ?? []));
    }
  }

  /** Whether this may be a question of that store. Throws if the answer cannot count. */
  accept(id: string, given: unknown): boolean {
    const columns = this.#columns.get(id.replace(/@[\d.]+$/, ""));
    const kept = this.#kept.get(id)?.[1];
    if (!columns) return Boolean(kept) && sameValue(kept, toJson(given));
    const answer = readAnswer(columns, given);
    if (kept && !sameValue(readAnswer(columns, kept), answer)) throw new Error("it has had another answer");
    if (!kept) this.#given.set(id, answer);
    return true;
  }

  /** `wasParked` says that it comes from an iteration which waits in the store, and not from new work. */
  answerTo(shown: Shown, wasParked: boolean): Answer | undefined {
    const { id } = shown;
    const given = this.#given.get(id);
    this.#given.delete(id);
    if (given && (wasParked || this.#waitsAt.has(id))) return given;
    const [, kept, digest] = this.#kept.get(id) ?? [];
    return kept && (digest ?? rowsDigest(shown)) === rowsDigest(shown) ? kept : undefined;
  }
}

/** FNV-1a with two multipliers. */
function rowsDigest({ rows }: Shown): string {
  let [low, high] = [0x811c9dc5, 0x811c9dc5];
  for (const row of rows) {
    const text = JSON.stringify(toJson(row));
    for (let at = 0; at < text.length; at++) {
      low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
      high = Math.imul(high ^ text.charCodeAt(at), 0x5bd1e995);
    }
  }
  return `${low >>> 0}.${high >>> 0}`;
}
