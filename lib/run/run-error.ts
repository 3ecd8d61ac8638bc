import type { Failure } from "../../actors/messages.ts";
import { Iteration } from "./loops/iteration.ts";
import { SnippetError } from "../snippets/host.ts";
import { causesOf, fatal, isFatal } from "../../actors/fatal.ts";
import { blank } from "../validation/blank.ts";
import { messageOf } from "../validation/message-of.ts";

export interface Place {
  readonly operator?: string | undefined;
  readonly snippet?: string | undefined;
  /** From 1, within the snippet. */
  readonly line?: number | undefined;
  /** That line's text. */
  readonly code?: string | undefined;
  /** From 0, in the operator's input. */
  readonly row?: number | undefined;
  /** The step whose call failed. */
  readonly step?: string | undefined;
  /** How many the operator, the row or the call had. */
  readonly attempts?: number | undefined;
  /** The iteration of each enclosing loop, from 0, outermost first. */
  readonly iterations?: readonly { readonly loop: string; readonly iteration: number }[] | undefined;
}

/** A failure while running. */
export class RunError extends Error implements Place {
  override readonly name = "RunError";
  /** What went wrong, without the place. */
  readonly reason: string;
  readonly operator: Place["operator"];
  readonly snippet: Place["snippet"];
  readonly line: Place["line"];
  readonly code: Place["code"];
  readonly row: Place["row"];
  readonly step: Place["step"];
  readonly attempts: number;
  readonly iterations: NonNullable<Place["iterations"]>;

  constructor(reason: string, place: Place = {}, options?: ErrorOptions) {
    super(describe(blank(reason), place), options);
    this.reason = blank(reason);
    this.operator = place.operator;
    this.snippet = place.snippet;
    this.line = place.line;
    this.code = place.code;
    this.row = place.row;
    this.step = place.step;
    this.attempts = place.attempts ?? 1;
    this.iterations = place.iterations ?? [];
  }
}

/** Carries a failure that already knows its place, such as a lane's, through an operator that only waited for it. */
export class FailureElsewhere extends Error {
  constructor(readonly error: RunError) {
    super(error.message, { cause: error });
  }
}

/** A snippet counts rows within its batch. This is how many came before that batch. */
export const rowsBefore = new WeakMap<SnippetError, number>();

/** By what the step threw, which reaches its snippet unchanged. */
export const failedSteps = new WeakMap<object, string>();

export function runErrorFrom(failure: Failure): RunError {
  const error = failure.cause instanceof FailureElsewhere ? failure.cause.error : placed(failure);
  return isFatal(failure.cause) ? fatal(error) : error;
}

function placed({ cause, operator, state, attempts, refusedWait }: Failure): RunError {
  const [step] = causesOf(cause).flatMap((each) => failedSteps.get(each) ?? []);
  const remark = refusedWait
    ? `; it asks to wait ${Math.round(refusedWait / 60_000)} minutes, beyond both an hour and "maxDelay", so it is not tried again`
    : "";
  const iterations = state instanceof Iteration ? state.path() : [];
  if (!(cause instanceof SnippetError))
    return new RunError(messageOf(cause) + remark, { operator, iterations, step, attempts }, { cause });
  const { snippet, line } = cause;
  const code =
    typeof snippet.source === "string" && line ? snippet.source.split(/\r\n?|\n/)[line - 1] : undefined;
  const row = cause.row === undefined ? undefined : cause.row + (rowsBefore.get(cause) ?? 0);
  const place = {
    operator: snippet.operator || undefined,
    snippet: snippet.name,
    line,
    code: code && blank(code.trim()),
    row,
    iterations,
    step,
    attempts,
  };
  return new RunError(cause.message + remark, place, { cause: cause.cause });
}

function describe(
  reason: string,
  { operator, snippet, line, code, row, iterations = [], step, attempts = 1 }: Place,
): string {
  const place = [
    operator !== undefined && `operator ${JSON.stringify(operator)}`,
    snippet,
    line !== undefined && `line ${line}`,
    row !== undefined && `row ${row}`,
    ...iterations.map(({ loop, iteration }) => `iteration ${iteration} of ${JSON.stringify(loop)}`),
    step !== undefined && `step ${JSON.stringify(step)}`,
    attempts > 1 && `after ${attempts} attempts`,
  ].filter(Boolean);
  return `${place.length > 0 ? `${place.join(", ")}: ` : ""}${reason}${code ? `\n    ${code}` : ""}`;
}
