import { restoreVariables } from "../snippets/javascript/saved-variables.ts";
import type { Question } from "../run/questions/question.ts";
import { type Asker, Questions } from "../run/questions/questions.ts";
import type { Parked } from "./lane.ts";

export function questionsOf({ questions }: Parked): Question[] {
  return restoreVariables(questions)["all"] as Question[];
}

/** Puts its questions again, with no lane, unless one of them has an answer by now. */
export function staysParked(parked: Parked, asker: Asker): boolean {
  const questions = questionsOf(parked);
  // In a lane, or on a thread, only asking would tell.
  if (!(asker instanceof Questions) || questions.some(({ id }) => asker.canAnswer(id))) return false;
  for (const question of questions) void asker.ask(question);
  return true;
}
