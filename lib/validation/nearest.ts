/** The known word that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.floor(word.length / 2)) + 1;
  for (const candidate of known) {
    if (Math.abs(candidate.length - word.length) >= least) continue;
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** The end of a message about an unknown word: the nearest known one, or else the first few. */
export function suggest(word: string, known: Iterable<string>): string {
  const words = [...known];
  const close = nearest(word, words);
  if (close !== undefined) return `; did you mean ${JSON.stringify(close)}?`;
  if (words.length === 0) return "";
  const shown = words.slice(0, 20).map((each) => JSON.stringify(each));
  return `; the choices are ${shown.join(", ")}${words.length > shown.length ? " and more" : ""}`;
}

function distance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 0; row < a.length; row++) {
    const here = [row + 1];
    for (let column = 0; column < b.length; column++) {
      const replace = (above[column] ?? 0) + (a[row] === b[column] ? 0 : 1);
      here.push(Math.min(replace, (above[column + 1] ?? 0) + 1, (here[column] ?? 0) + 1));
    }
    above = here;
  }
  return above[b.length] ?? 0;
}
