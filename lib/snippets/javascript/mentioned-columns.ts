/** How a snippet seems to read its `row`. It only chooses which rows to watch, so a false match does no harm. */
export interface MentionedColumns {
  /** As in `row.name` and `row["name"]`. */
  readonly names: readonly string[];
  /** As in `row[name]`, which may be another column in each iteration. */
  readonly computes: boolean;
}

const READ = /\brow(?:\??\.([\p{ID_Continue}$]+)|(?:\?\.)?\[\s*(?:(["'])(.*?)\2\s*\])?)/gu;

/** Needs no parser, which function snippets would otherwise have to load. */
export function mentionedColumns(text: string): MentionedColumns {
  const reads = [...text.matchAll(READ)].map((match) => match[1] ?? match[3]);
  return { names: reads.filter((name) => name !== undefined), computes: reads.includes(undefined) };
}

const ONLY_READS = new RegExp(String.raw`^(?:\([^()]*\)\s*=>)?(?:${READ.source}|\?\?|\|\||null|\s)+$`, "u");

/** For a snippet such as `row.a` or `row.a ?? row.b`: the columns that it passes on. */
export function copiedColumns(text: string): readonly string[] | undefined {
  return ONLY_READS.test(text.trim()) ? mentionedColumns(text).names : undefined;
}
