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
