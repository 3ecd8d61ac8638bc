const NAMED = /\b(?:attempt|signal|arguments|eval)\b|\[native code\]/;
/** The start of a function without parameters, or of one that takes its scope apart into plain names. */
const TAKES_APART = /^[\w$\s]*\(\s*(?:\)|\{[^{}.[]*\})/;
const PARAMETER = /^(?:[\w$\s]*\(\s*|(?:async\s+)?)([\w]+)\s*(?:\)|=>)/;

/** False only if a function's text shows that it cannot, which spares it the slower kind of scope. */
export function mayReadAttempt(text: string): boolean {
  if (NAMED.test(text)) return true;
  if (TAKES_APART.test(text)) return false;
  const scope = PARAMETER.exec(text)?.[1];
  // Apart from where it is declared, the scope only ever stands before a dot.
  return scope === undefined || text.match(new RegExp(`\\b${scope}\\b(?!\\.)`, "g"))?.length !== 1;
}

export const BUILT_IN = ["attempt", "signal"];
const USES_SIGNAL = /\bsignal\??\.(?:aborted|addEventListener|onabort|reason|throwIfAborted)\b/;

/** Ours are always set, so a text that asks whether one is means a variable which its loop has yet to set. */
export function askedAbout(text: string): string[] {
  const scope = PARAMETER.exec(text)?.[1] ?? "";
  return BUILT_IN.filter((name) => {
    if (!text.includes(name) || (name === "signal" && USES_SIGNAL.test(text))) return false;
    const read = String.raw`(?:${scope}\.)?\b${name}\b\s*`;
    return [
      String.raw`[{,]\s*${name}\s*(?::\s*\w+\s*)?=(?![=>])`,
      String.raw`(?:^|[(,:;{?]|=>|[^=!<>]=|&&|\|\||\breturn)\s*${read}(?:\?|\|\||&&|[=!]==?\s*(?:undefined|null|void))`,
      String.raw`(?:!|\btypeof\s)\s*${read}`,
      String.raw`\bif\s*\(\s*${read}\)`,
      String.raw`["']${name}["']\s*in\s+${scope}\b`,
    ].some((question) => new RegExp(question).test(text));
  });
}
