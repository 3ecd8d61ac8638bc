import { fatal } from "../../../actors/fatal.ts";
import { type Snippet, SnippetError } from "../host.ts";
import type { Request } from "./connection.ts";
import type { Failure, Reads, WireSnippet } from "./protocol.ts";

const ANYTHING: Reads = { names: null, columns: null };

/** The snippets that Python has been given, by the ids that it knows them by. */
export class CompiledSnippets {
  readonly #ids = new Map<Snippet, number>();
  readonly #snippets: Snippet[] = [];
  readonly #reads = new Map<Snippet, Reads>();

  describe(snippet: Snippet): WireSnippet {
    const { name, kind, ofLoop, source, operator, module = null, copied = [] } = snippet;
    if (typeof source !== "string") throw new SnippetError(snippet, "A Python snippet is text");
    if (!this.#ids.has(snippet)) this.#ids.set(snippet, this.#snippets.push(snippet) - 1);
    return [this.#ids.get(snippet)!, name, kind, ofLoop, source, operator, module, copied];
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

  /** All that any of them can read. */
  reads(snippets: readonly Snippet[]): Reads {
    if (snippets.length === 1) return this.#reads.get(snippets[0]!) ?? ANYTHING;
    const all = snippets.map((snippet) => this.#reads.get(snippet) ?? ANYTHING);
    const union = (key: "names" | "columns"): string[] | null =>
      all.every((reads) => reads[key]) ? all.flatMap((reads) => reads[key]!) : null;
    return { names: union("names"), columns: union("columns"), pure: all.every(({ pure }) => pure) };
  }

  /** `rejections` are the errors of the steps that were called. */
  errorOf(failure: Failure, rejections: readonly unknown[] = []): Error {
    const { snippet, message, line, rejection, fatal: isFatal, status, retryAfter, ...details } = failure;
    if (snippet === undefined) return new Error(message);
    const cause = rejections[rejection ?? -1];
    const options = cause === undefined ? details : { ...details, cause };
    const error = new SnippetError(this.#snippets[snippet]!, message, line ?? undefined, options);
    Object.assign(error, { status, retryAfter });
    return isFatal ? fatal(error) : error;
  }
}
