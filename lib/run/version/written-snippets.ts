import type { Snippet } from "../../snippets/host.ts";
import type { Node } from "../../workflow/graph.ts";

/** Without a loop's defaults, whose source is ours and differs from one build to the next. */
export function writtenSnippets({ snippets, written }: Node): Snippet[] {
  return [...snippets.values()].filter(({ name }) => name.includes(".") || written[name] !== undefined);
}
