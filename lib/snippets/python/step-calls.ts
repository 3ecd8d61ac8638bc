// The steps that one snippet calls. Python answers with a call in place of a value, and waits for the next word.
// dalsegno/steps.py is the other end.
import { causesOf, fatal, isFatal } from "../../../actors/fatal.ts";
import type { Caller, ForeignCall, StepContext } from "../caller.ts";
import type { Attempt } from "../host.ts";
import type { Reply } from "./connection.ts";
import type { Failure, StepCall, StepWord, WireError } from "./protocol.ts";

/** Time for the snippet's `finally` blocks, before it is interrupted again. */
const UNWIND_MS = 250;

type Outcome = Awaited<ReturnType<ForeignCall["attempt"]>>;

export interface Line {
  /** Interrupts Python when the signal aborts. Both give an error if it died and was replaced. */
  say(word: StepWord, signal: AbortSignal): Promise<Reply | Error>;
  /** Runs the snippet from its start. */
  repeat(): Promise<Reply | Error>;
}

export class StepCalls {
  readonly #line: Line;
  readonly #attempt: Attempt | undefined;
  /** Each finished call, and what Python was told. */
  readonly #told: [call: string, word: StepWord][] = [];
  /** The run's errors that Python has been given, by their numbers there. */
  readonly rejections: unknown[] = [];
  /** Whether the interpreter was replaced, so that the snippet is no longer waiting in its call. */
  #isLost = false;

  constructor(line: Line, attempt: Attempt | undefined) {
    this.#line = line;
    this.#attempt = attempt;
  }

  /** Gives the snippet's own answer. */
  async serve(first: Reply): Promise<Reply> {
    const signal = this.#attempt?.signal ?? new AbortController().signal;
    let reply = first;
    for (let call; (call = reply.answer.step);) {
      const word = signal.aborted ? undefined : await this.#call(call);
      if (signal.aborted && this.#isLost) throw signal.reason;
      const next =
        signal.aborted || !word
          ? await this.#line.say(["interrupted"], AbortSignal.timeout(UNWIND_MS))
          : await this.#say(call, word, signal);
      if (next instanceof Error) throw next;
      if (word) this.#told.push([identityOf(call), word]);
      reply = next;
    }
    return reply;
  }

  async #call(call: StepCall): Promise<StepWord> {
    const { row, ...foreign } = call;
    let latest: Promise<Outcome> | undefined;
    try {
      const attempt = (context: StepContext): Promise<Outcome> => (latest = this.#attemptOf(call, context));
      return ["returned", await this.#caller(call, row).callForeign({ ...foreign, attempt })];
    } catch (error) {
      // One that has timed out may not have stopped yet.
      await Promise.allSettled([latest]);
      return ["rejected", wireError(error), this.rejections.push(error) - 1];
    }
  }

  async #attemptOf(call: StepCall, { signal, key, attempt, lastError }: StepContext): Promise<Outcome> {
    const reply = await this.#say(
      call,
      ["attempt", key, attempt, lastError ? wireError(lastError) : null],
      signal,
    );
    if (reply instanceof Error) throw reply;
    if (reply.answer.error) throw new RaisedError(reply.answer.error);
    return reply.answer.value as Outcome;
  }

  #caller({ name }: StepCall, row: number | null): Caller {
    if (this.#attempt) return this.#attempt.caller(row ?? undefined);
    throw new Error(`the step ${JSON.stringify(name)} was called in setup, which may only define steps`);
  }

  async #say(call: StepCall, word: StepWord, signal: AbortSignal): Promise<Reply | Error> {
    if (this.#isLost) await this.#catchUp(call);
    const reply = await this.#line.say(word, signal);
    this.#isLost = reply instanceof Error;
    return reply;
  }

  /** Takes the snippet to the same call in the new interpreter. The calls before it are not made again. */
  async #catchUp(call: StepCall): Promise<void> {
    const { signal } = this.#attempt!;
    let reply = await this.#line.repeat();
    for (const [expected, word] of [...this.#told, [identityOf(call)] as const]) {
      if (reply instanceof Error || !reply.answer.step || identityOf(reply.answer.step) !== expected) {
        const problem = `Python was ended in the step ${JSON.stringify(call.name)}`;
        throw fatal(new Error(`${problem}, and the snippet did not make the same calls when it ran again`));
      }
      if (word) reply = await this.#line.say(word, signal);
    }
  }
}

function identityOf({ name, argument }: StepCall): string {
  return `${argument} ${name}`;
}

/** What a step's function raised. */
class RaisedError extends Error {
  constructor({ message, ...advice }: Failure) {
    super(message);
    Object.assign(this, advice);
  }
}

function wireError(error: unknown): WireError {
  const message = error instanceof Error ? error.message : String(error);
  if (isFatal(error)) return ["fatal", message];
  const causes = causesOf(error);
  if (causes.some((cause) => cause instanceof RaisedError)) return ["raised", message];
  return [causes.some(({ name }) => name === "TimeoutError") ? "timeout" : "other", message];
}
