import { type Scope, type Snippet, SnippetError } from "../host.ts";
import type { Request } from "./connection.ts";
import type { Failure, Reads, WireSnippet } from "./protocol.ts";

const ANYTHING: Reads = { names: null, columns: null };

/** The snippets that Python has been given, by the ids that it knows them by. */
export class CompiledSnippets {
  readonly #ids = new Map<Snippet, number>();
  readonly #snippets: Snippet[] = [];
  readonly #reads = new Map<Snippet, Reads>();

  describe(snippet: Snippet): WireSnippet {
    const { name, kind, ofLoop, source } = snippet;
    if (typeof source !== "string") throw new SnippetError(snippet, "A Python snippet is text");
    if (!this.#ids.has(snippet)) this.#ids.set(snippet, this.#snippets.push(snippet) - 1);
    return [this.#ids.get(snippet)!, name, kind, ofLoop, source, snippet.operator, snippet.module ?? null];
  }

  /** Has the request compile it first, if it is new. */
  id(snippet: Snippet, request: Request): number {
    if (!this.#ids.has(snippet)) request.commands.push(["compile", [this.describe(snippet)]]);
    return this.#ids.get(snippet)!;
  }

  /** For an interpreter that has not seen them. */
  all(): WireSnippet[] {
    return this.#snippets.map((snippet) => this.describe(snippet));
  }

  learn(snippet: Snippet, reads: Reads): void {
    this.#reads.set(snippet, reads);
  }

  seededOutside(body: readonly Snippet[]): string[] {
    const outside = [...this.#reads].filter(([snippet]) => !body.includes(snippet));
    return [...new Set(outside.flatMap(([, { seeds = [] }]) => seeds))];
  }

  /** All that any of them can read. */
  reads(snippets: readonly Snippet[]): Reads {
    if (snippets.length === 1) return this.#reads.get(snippets[0]!) ?? ANYTHING;
    const all = snippets.map((snippet) => this.#reads.get(snippet) ?? ANYTHING);
    const union = (key: "names" | "columns"): string[] | null =>
      all.every((reads) => reads[key]) ? all.flatMap((reads) => reads[key]!) : null;
    return { names: union("names"), columns: union("columns"), pure: all.every(({ pure }) => pure) };
  }

  /** The part of the scope that they are to see. */
  scopeFor(snippets: readonly Snippet[], scope: Scope): Scope {
    const asks = snippets.some((snippet) => this.#reads.get(snippet)?.asksAboutAttempt);
    return asks ? scope.filter((layer) => !("attempt" in layer)) : scope;
  }

  errorOf({ snippet, message, line, ...details }: Failure): Error {
    if (snippet === undefined) return new Error(message);
    return new SnippetError(this.#snippets[snippet]!, message, line ?? undefined, details);
  }
}
