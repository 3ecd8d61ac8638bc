// Fitting text into a box. Lengths are in columns, of which a CJK character or an emoji takes two.
import stringWidth from "string-width";

const segmenter = new Intl.Segmenter();

function lettersOf(text: string): string[] {
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** As many from the start as fit. */
function take(letters: readonly string[], columns: number): string[] {
  let used = 0;
  const end = letters.findIndex((letter) => (used += stringWidth(letter)) > columns);
  return end < 0 ? [...letters] : letters.slice(0, end);
}

export function shorten(text: string, columns: number): string {
  return stringWidth(text) <= columns ? text : `${take(lettersOf(text), columns - 1).join("")}…`;
}

/** Shortens each id so that it keeps its start, and the place where it differs from the one most like it. */
export function shortenApart(ids: readonly string[], columns: number): Map<string, string> {
  const sorted = ids.toSorted().map(lettersOf);
  const [short, times] = [new Map<string, string>(), new Map<string, number>()];
  for (const [at, letters] of sorted.entries()) {
    const shared = Math.max(...[sorted[at - 1], sorted[at + 1]].map((other) => sharedLength(letters, other)));
    const text = around(letters, shared, columns);
    const time = (times.get(text) ?? 0) + 1;
    times.set(text, time);
    short.set(letters.join(""), time === 1 ? text : `${text}${time}`);
  }
  return short;
}

function sharedLength(letters: readonly string[], other: readonly string[] = []): number {
  const at = letters.findIndex((letter, position) => letter !== other[position]);
  return at < 0 ? letters.length - 1 : at;
}

function around(letters: readonly string[], place: number, columns: number): string {
  const whole = letters.join("");
  if (stringWidth(whole) <= columns) return whole;
  const head = take(letters, Math.floor(columns / 2));
  const room = columns - stringWidth(head.join("")) - 1;
  const tailFrom = letters.length - take(letters.toReversed(), room).length;
  if (place < head.length || place >= tailFrom) return `${head.join("")}…${letters.slice(tailFrom).join("")}`;
  const from = Math.max(head.length, place - Math.floor(room / 4));
  return `${head.join("")}${from > head.length ? "…" : ""}${shorten(letters.slice(from).join(""), room)}`;
}

let ruler: CanvasRenderingContext2D | null | undefined;

/** In pixels, in the page's typeface. */
export function widthOf(text: string, size: number, weight = 400): number {
  ruler ??= document.createElement("canvas").getContext("2d");
  if (!ruler) return stringWidth(text) * size * 0.6;
  ruler.font = `${weight} ${size}px Inter, system-ui, sans-serif`;
  return ruler.measureText(text).width;
}
