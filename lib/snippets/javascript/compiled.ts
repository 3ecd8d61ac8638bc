// A JavaScript snippet ready to run, whether it was written as text or as a function.
import { type Awaitable, isPending } from "../../../actors/awaitable.ts";
import { type Snippet, SnippetError, type Variables } from "../host.ts";
import type { Row } from "../../tables/value.ts";
import { thrownMessageOf } from "../../validation/message-of.ts";
import { guardMissingReturn } from "./guard-missing-return.ts";
import { askedAbout, mayReadAttempt } from "./may-read-attempt.ts";
import { copiedColumns, type MentionedColumns, mentionedColumns } from "./mentioned-columns.ts";

export interface Compiled {
  /** For a function: itself. */
  readonly source?: (scope: Variables) => unknown;
  /** For text: its name in stack traces. */
  readonly url?: string;
  /** For text: the names it may create. */
  readonly slots?: { readonly bound: ReadonlySet<string>; readonly probed: ReadonlySet<string> };
  /** The only columns that it reads, where that is known. */
  readonly columns?: ReadonlySet<string> | undefined;
  readonly mentions: MentionedColumns;
  /** The columns whose cells it gives unchanged, if it does nothing else. */
  readonly copies: readonly string[] | undefined;
  /** Whether its scope must inherit `attempt` and `signal`. */
  readonly readsAttempt: boolean;
  /** Those of the two that it must not find even so. */
  readonly withheld: readonly string[];
  /** As one of a loop's snippets. Text assigns to the object; a function returns what is to be merged in. */
  runOnVariables(variables: object): unknown;
  runScript(scope: Variables): unknown;
  forRows(scope: Variables): (row: Row) => unknown;
}

export function compileFunction(snippet: Snippet, written: (scope: Variables) => unknown): Compiled {
  const text = Function.prototype.toString.call(written);
  const source = guardMissingReturn(snippet, written, text);
  const readsAttempt = mayReadAttempt(text);
  return {
    source,
    readsAttempt,
    withheld: askedAbout(text),
    copies: copiedColumns(text),
    mentions: mentionedColumns(text),
    runOnVariables: (variables) => source(variables as Variables),
    runScript: source,
    forRows: (scope) => {
      // With `row` there already, each copy has the same shape and is made in one step.
      const template = { ...scope, row: undefined as unknown };
      const inherited = Object.getPrototypeOf(scope) as object;
      if (readsAttempt) return (row) => source({ __proto__: inherited, ...scope, row });
      return (row) => {
        const copy = { ...template };
        copy.row = row;
        return source(copy);
      };
    },
  };
}

/** Runs the user's code, and whatever makes sense of its result, and blames any failure on the snippet. */
export function runBlaming<T>(snippet: Snippet, { url }: Compiled, work: () => Awaitable<T>): Awaitable<T> {
  try {
    const result = work();
    return isPending(result)
      ? result.then(undefined, (cause: unknown) => blame(snippet, url, cause))
      : result;
  } catch (cause) {
    return blame(snippet, url, cause);
  }
}

/** What a snippet threw for one row of a batch. */
export class RowFailure extends Error {
  constructor(
    readonly row: number,
    cause: unknown,
  ) {
    super(undefined, { cause });
  }
}

function blame(snippet: Snippet, url: string | undefined, thrown: unknown): never {
  const [cause, row] = thrown instanceof RowFailure ? [thrown.cause, thrown.row] : [thrown];
  const { retryable, retryAfter } = Object(cause) as Record<string, unknown>;
  const options = {
    cause,
    row,
    retryable: typeof retryable === "boolean" ? retryable : undefined,
    retryAfter: typeof retryAfter === "number" ? retryAfter : undefined,
  };
  const line = url && cause instanceof Error && new RegExp(`${url}:(\\d+)`).exec(cause.stack ?? "")?.[1];
  throw new SnippetError(snippet, thrownMessageOf(cause), line ? Number(line) : undefined, options);
}
