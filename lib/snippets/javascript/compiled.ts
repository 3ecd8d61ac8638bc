// A JavaScript snippet ready to run, whether it was written as text or as a function.
import { type Awaitable, isPending } from "../../../actors/awaitable.ts";
import { type Snippet, SnippetError, type Variables } from "../host.ts";
import type { Row } from "../../tables/value.ts";
import { thrownMessageOf } from "../../validation/message-of.ts";
import type { SnippetContext } from "./snippet-context.ts";
import type { CodeKind } from "./top-level-code.ts";

/** Only of text is more known than how to run it. A function's source is never read, since a bundler may have rewritten it. */
export interface Compiled {
  /** The function, if it is one. */
  readonly source?: object;
  /** Its name in stack traces. */
  readonly url?: string;
  /** The names it may create. */
  readonly slots?: { readonly bound: ReadonlySet<string>; readonly probed: ReadonlySet<string> };
  /** The only columns that it reads. */
  readonly columns?: ReadonlySet<string> | undefined;
  /** The columns whose cells it gives unchanged, if it does nothing else. */
  readonly copies?: readonly string[] | undefined;
  readonly ignoresContext?: boolean;
  /** Of `initialization`: the names whose code need not be stored. */
  readonly code?: ReadonlyMap<string, CodeKind> | undefined;
  /** As one of a loop's snippets. Text assigns to the object; a function returns what is to be merged in. */
  runOnVariables(variables: Variables, context: SnippetContext): unknown;
  runScript(scope: Variables, context: SnippetContext): unknown;
  forRows(scope: Variables): (row: Row, context: SnippetContext) => unknown;
}

export function compileFunction(source: Compiled["runScript"]): Compiled {
  return {
    source,
    runOnVariables: (scope, context) => source(scope, context),
    runScript: (scope, context) => source(scope, context),
    forRows(scope) {
      const template = rowScope(scope);
      return (row, context) => {
        const own: Record<string, unknown> = { ...template };
        own["row"] = row;
        return source(own, context);
      };
    },
  };
}

/** What each row's scope is a copy of. Without a prototype to set, and with `row` there already, that is one step. */
export function rowScope(scope: Variables): Variables {
  const inherited: Record<string, unknown> = {};
  for (const name of namesIn(Reflect.getPrototypeOf(scope))) inherited[name] = scope[name];
  return Object.assign(inherited, scope, { row: undefined });
}

/** A scope's base gains no name once `setup` has run. */
const baseNames = new WeakMap<object, readonly string[]>();

function namesIn(base: object | null): readonly string[] {
  if (!base) return [];
  if (!baseNames.has(base))
    baseNames.set(base, [...namesIn(Reflect.getPrototypeOf(base)), ...Object.getOwnPropertyNames(base)]);
  return baseNames.get(base)!;
}

/** Runs the user's code, and whatever makes sense of its result, and blames any failure on the snippet. */
export function runBlaming<T>(
  snippet: Snippet,
  { url }: Pick<Compiled, "url">,
  work: () => Awaitable<T>,
): Awaitable<T> {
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
