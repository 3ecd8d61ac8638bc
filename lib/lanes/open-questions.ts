// The questions that parked iterations wait on.
import { andThen } from "../../actors/awaitable.ts";
import { restoreVariables } from "../snippets/javascript/saved-variables.ts";
import type { Asker, Asking } from "../run/questions/asking.ts";
import type { Parked } from "./lane.ts";

/** A lane's asker, which notes the questions that it or its own lanes park on. */
export function notingAsker(asker: Asker, unanswered: Map<string, Asking>): Asker {
  return {
    ask: (asking) =>
      andThen(asker.ask(asking), (answer) => {
        if (answer === "park") unanswered.set(asking.id, asking);
        return answer;
      }),
    ...(asker.watch && {
      watch: (askings, wake) =>
        andThen(asker.watch!(askings, wake), (stays) => {
          if (stays) for (const asking of askings) unanswered.set(asking.id, asking);
          return stays;
        }),
    }),
  };
}

export function questionsOf({ questions }: Parked): Asking[] {
  return restoreVariables(questions)["all"] as Asking[];
}
