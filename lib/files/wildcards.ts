const WILDCARD = /\*+|\?|\[!?\]?[^\]]*\]/gu;

function hasWildcards(text: string): boolean {
  return text.search(WILDCARD) >= 0;
}

/** The one name that a pattern stands for if its wildcards are all escaped, as in `a[[]1].csv`. */
export function literalOf(pattern: string): string | undefined {
  const escaped = /\[([*?[])\]/g;
  return hasWildcards(pattern.replace(escaped, "")) ? undefined : pattern.replace(escaped, "$1");
}

/** Tests a name against one part of a pattern. macOS may spell a file's accents otherwise than they were typed. */
export function nameMatcher(part: string): (name: string) => boolean {
  const source = part
    .normalize()
    .replace(new RegExp(`${WILDCARD.source}|[$()+.[\\\\\\]^{|}]`, "gu"), (token) => {
      if (token.startsWith("*")) return ".*";
      if (token === "?") return ".";
      if (token.length === 1) return `\\${token}`;
      return `[${token
        .slice(1, -1)
        .replace(/[\\\]^]/g, "\\$&")
        .replace(/^!/, "^")}]`;
    });
  try {
    const expression = new RegExp(`^${source}$`, "su");
    return (name) => expression.test(name.normalize());
  } catch {
    throw new Error(`${JSON.stringify(part)} is no valid pattern: a range in its brackets runs backwards.`);
  }
}
