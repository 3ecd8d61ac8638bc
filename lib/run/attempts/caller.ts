// What a snippet's `call` and `ask` do.
import { andThen, isPending } from "../../../actors/awaitable.ts";
import type { Caller } from "../../snippets/caller.ts";
import { callOf, foreignCallOf, refuseInStep, resultOf } from "../../steps/call.ts";
import type { Answer } from "../questions/question.ts";
import { snippetAsking } from "../questions/snippet-asking.ts";
import { CallErrand } from "./call-errand.ts";
import type { Site } from "./site.ts";

/** `row` is in the operator's input. */
export function callerAt(site: Site, row: number | undefined): Caller {
  const { attempt, needs } = site;
  return {
    attempt: attempt.number,
    signal: attempt.signal,
    call: (step, argument) =>
      unlessOver(site, () =>
        attempt.errands.run(new CallErrand(site, row, callOf(step, argument, needs.ledger), resultOf)),
      ),
    callForeign: (call) =>
      unlessOver(site, () => attempt.errands.run(new CallErrand(site, row, foreignCallOf(call), String))),
    ask: (columns, options) => unlessOver(site, () => ask(site, row, columns, options)),
  };
}

function unlessOver<T>(site: Site, send: () => Promise<T>): Promise<T> {
  try {
    refuseInStep(site.needs.ledger);
    site.attempt.signal.throwIfAborted();
    return send();
  } catch (error) {
    const refusal = Promise.reject(error);
    // A snippet that was abandoned has nobody left to tell.
    if (site.attempt.signal.aborted) refusal.catch(() => {});
    return refusal;
  }
}

function ask(site: Site, row: number | undefined, columns: unknown, options: unknown): Promise<Answer> {
  const { operator, state, attempt, needs } = site;
  if (!site.mayPark) throw new TypeError("a loop's own snippets cannot ask; ask in its body");
  const place = { operator, iterations: state?.path() ?? [], row, attempt: attempt.number };
  const asking = snippetAsking({ ...place, number: site.nextNumber("ask", row) }, columns, options);
  let outcome: (() => Answer | "park") | undefined;
  return attempt.errands.run({
    gate() {
      if (!outcome) {
        const answer = needs.questions.ask(asking);
        const kept = andThen(answer, (given) => void (outcome = () => given));
        if (isPending(kept)) {
          const failed = (error: unknown): void =>
            void (outcome = () => {
              throw error;
            });
          return { reason: "answer", until: kept.then(undefined, failed) };
        }
      }
      if (outcome!() !== "park") return undefined;
      site.awaitsAnswer = true;
      return "park";
    },
    attempt: () => outcome!() as Answer,
  });
}
