import type { Caller } from "../caller.ts";
import type { Attempt } from "../host.ts";

/** A function snippet's second argument, and `dalsegno` in text. */
export type SnippetContext = Omit<Caller, "callForeign">;

/** One is made for every row, so what is behind `call` and `ask` is only looked up when they are used. */
export function contextOf(attempt: Attempt, row?: number): SnippetContext {
  return {
    call: (step, argument) => attempt.caller(row).call(step, argument),
    ask: (columns, options) => attempt.caller(row).ask(columns, options),
    signal: attempt.signal,
    attempt: attempt.number,
  };
}

/** For code that belongs to no operator. */
export function attemptWithoutCalls(signal: AbortSignal): Attempt {
  const caller = (): never => {
    throw new TypeError("only an operator's snippet can call a step or ask, through its own context");
  };
  return { number: 1, signal, caller };
}
