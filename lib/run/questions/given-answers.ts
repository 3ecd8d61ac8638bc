// The run option `answers`. Each counts only for an open question, and only for the rows that were shown.
import { readAnswer } from "../../operators/ask.ts";
import { restoreVariables, saveVariables } from "../../snippets/javascript/saved-variables.ts";
import type { KeptQuestion } from "../../steps/journal.ts";
import { sameValue } from "../../tables/same-value.ts";
import { messageOf } from "../../validation/message-of.ts";
import { type Problem, WorkflowError } from "../../validation/workflow-error.ts";
import { type Book, type Found, isOpen, showOneSet } from "./book.ts";
import type { EarlierAnswers } from "./earlier-answers.ts";

export const SEVERAL_SETS =
  "that id has shown more than one set of rows, so the answer needs its question's token";

/** Keeps them all, or else refuses the run. */
export async function keepAnswers(
  answers: Readonly<Record<string, unknown>>,
  book: Book,
  earlier: EarlierAnswers,
): Promise<void> {
  const problems: Problem[] = [];
  const accepted = new Map<string, { readonly name: string; readonly answer: string }>();
  const about = (name: string, check: () => void): void => {
    try {
      check();
    } catch (error) {
      problems.push({ message: `the answer to ${JSON.stringify(name)}: ${messageOf(error)}` });
    }
  };
  for (const [name, given] of Object.entries(answers)) {
    const found = await book.find(name);
    about(name, () => {
      if (found.length === 0 && earlier.accept(name, given)) return;
      const question = theOneOf(found);
      const answer = saveVariables(readAnswer(question.columns, given));
      // Both its id and its token may be given.
      requireRoomFor(answer, {
        ...question,
        answer: question.answer ?? accepted.get(question.token)?.answer,
      });
      if (isOpen(question)) accepted.set(question.token, { name, answer });
    });
  }
  if (problems.length > 0) throw new WorkflowError(problems);
  for (const [token, { name, answer }] of accepted) {
    const kept = await book.settle(token, answer);
    // Another process can have been first.
    about(name, () => requireRoomFor(answer, kept));
  }
  if (accepted.size > 0) await book.flush?.();
  if (problems.length > 0) throw new WorkflowError(problems);
}

function theOneOf(found: readonly Found[]): Found {
  if (!showOneSet(found)) throw new Error(SEVERAL_SETS);
  const question = found.find(({ isExpired }) => !isExpired) ?? found[0];
  if (!question) throw new Error("no question has been asked with that token or id");
  if (question.isWithdrawn) throw new Error("that question is no longer open");
  return question;
}

/** The same answer again is no mistake: a command that was cut short is simply repeated. */
function requireRoomFor(
  answer: string,
  { answer: kept, expiresAt = Infinity, isExpired }: KeptQuestion,
): void {
  if (kept !== undefined) {
    if (!sameValue(restoreVariables(kept), restoreVariables(answer)))
      throw new Error("it has had another answer");
  } else if (isExpired || Date.now() >= expiresAt) {
    throw new Error(`that question expired at ${new Date(expiresAt).toISOString()}`);
  }
}
