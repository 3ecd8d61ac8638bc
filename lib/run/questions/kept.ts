// Questions and answers in the form that a journal keeps them in.
import { readAnswer } from "../../operators/ask.ts";
import { restoreVariables, saveForShow, saveVariables } from "../../snippets/javascript/saved-variables.ts";
import type { KeptQuestion, QuestionRecord } from "../../steps/journal.ts";
import type { Asking, Shown } from "./asking.ts";
import type { Question } from "./question.ts";

type Times = Pick<KeptQuestion, "askedAt" | "expiresAt">;

export function recordOf(token: string, asking: Asking): QuestionRecord {
  const { id, operator, iterations, rows, columns, timeout } = asking;
  const saved = saveForShow({ operator, iterations, rows, columns });
  return { token, id, iteration: iterations[0]?.iteration, saved, timeout };
}

export function restoreShown(saved: string): Omit<Shown, "id"> {
  return restoreVariables(saved) as unknown as Omit<Shown, "id">;
}

export function questionOf(
  { token, id, saved }: Pick<QuestionRecord, "token" | "id" | "saved">,
  times: Times,
  job: string,
): Question {
  return questionFrom({ id, ...restoreShown(saved) }, token, times, job);
}

export function questionFrom(
  { id, operator, iterations, rows, columns }: Shown,
  token: string,
  { askedAt, expiresAt }: Times,
  job: string | undefined,
): Question {
  return {
    id,
    token,
    ...(job !== undefined && { job }),
    operator,
    iterations,
    rows,
    columns,
    askedAt: new Date(askedAt),
    ...(expiresAt !== undefined && { expiresAt: new Date(expiresAt) }),
  };
}

/** The text to keep for an answer to this saved question, or a `TypeError`. */
export function saveAnswer(saved: string, given: unknown): string {
  return saveVariables(readAnswer(restoreShown(saved).columns, given));
}
