// What a message must not give away, wherever it is stored, traced or printed.

const BLANK = "***";
/** In data that is kept, a shorter secret would be found by chance. */
export const SHORTEST_SECRET = 8;
const PASSWORD = /(:\/\/[^\s:/?#]*:)[^\s/?#]+@/g;
/** Also without a scheme or a host, as Python's `requests` tells it. Punctuation after it belongs to the sentence. */
const QUERY = /\?[\w%.~[\]$+-]+[=&](?:[^\s"<>]*[^\s"'<>).,:;])?/g;
/** To its closing quote, or to the end of the line. */
const AUTHORIZATION =
  /(authorization(?:\\?["'] ?(?:[:,]|=>)| ?[:=]) *)(?:(b?\\?["'])[^"'\\\r\n]*|[^\r\n]+)/gi;

/** The secrets of the runs under way, since an error is worded in places that know no run. */
const held = new Set<readonly string[]>();

/** The text without URLs' passwords and query values, authorization headers' values, and secret parameters. */
export function blank(text: string): string {
  return blankSecrets(text)
    .replace(PASSWORD, `$1${BLANK}@`)
    .replace(QUERY, (query) => query.replace(/=[^&]+/g, `=${BLANK}`))
    .replace(AUTHORIZATION, `$1$2${BLANK}`);
}

/** For data that is shown, in which a URL is no mishap. */
export function blankSecrets(text: string, shortest = 0): string {
  if (held.size === 0) return text;
  // The longest first, since one may hold another.
  const secrets = [...held]
    .flat()
    .filter(({ length }) => length >= shortest)
    .toSorted((a, b) => b.length - a.length);
  return secrets.reduce((rest, secret) => rest.replaceAll(patternOf(secret), BLANK), text);
}

/** A short one counts only as a whole word, which may follow an escape such as `\n` or `%20`. */
function patternOf(secret: string): string | RegExp {
  if (secret.length >= SHORTEST_SECRET) return secret;
  const literal = secret.replace(/\W/g, escaped);
  return new RegExp(String.raw`(?<=^|[^A-Za-z\d]|\\[a-z]|%\w\w)${literal}(?![A-Za-z\d])`, "g");
}

/** The texts by which these values would show. */
export function secretsIn(values: readonly unknown[]): string[] {
  return [...new Set(values.flatMap(textsIn).flatMap(spellingsOf))].filter(Boolean);
}

/** Has them blanked, until what it gives is called. */
export function holdSecrets(secrets: readonly string[]): () => void {
  if (secrets.length > 0) held.add(secrets);
  return () => void held.delete(secrets);
}

function textsIn(value: unknown): string[] {
  if (value === null || value === undefined || typeof value === "boolean") return [];
  const hasParts = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return hasParts ? Object.values(value).flatMap(textsIn) : [(value as { toString(): string }).toString()];
}

function spellingsOf(text: string): string[] {
  const inForm = new URLSearchParams({ "": text }).toString().slice(1);
  const inPath = encodeURIComponent(new URLSearchParams(`=${inForm}`).get("")!);
  const inJson = JSON.stringify(text).slice(1, -1);
  const inAscii = inJson.replace(/[^ -~]/g, escaped);
  return [text, text.trim(), inJson, inAscii, inForm, inPath, ...inBase64(text)];
}

/** As within saved bytes, a pickle or a Basic header: wherever it begins, the characters that it alone decides. */
function inBase64(text: string): string[] {
  if (text.length < SHORTEST_SECRET) return [];
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
  return [0, 1, 2].map((before) =>
    btoa(" ".repeat(before) + bytes).slice(
      Math.ceil((before * 4) / 3),
      Math.floor(((before + bytes.length) * 4) / 3),
    ),
  );
}

function escaped(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
