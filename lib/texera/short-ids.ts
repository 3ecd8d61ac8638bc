const MOST_CHARACTERS = 24;

/** Makes ids from display names: "Keep English movies" is `keepEnglishMovies`, and a second one gets a 2. */
export class ShortIds {
  readonly #taken = new Set<string>();

  /** From the first of the names that has a letter or a digit. */
  fromNames(...names: readonly (string | undefined)[]): string {
    const [first = "operator", ...rest] = names.map(wordsOf).find((words) => words.length > 0) ?? [];
    let id = Array.from(first).slice(0, MOST_CHARACTERS).join("");
    for (const word of rest) {
      if (id.length + word.length > MOST_CHARACTERS) break;
      id += word.replace(/^./u, (letter) => letter.toUpperCase());
    }
    return this.claim(id);
  }

  claim(wanted: string): string {
    let id = wanted;
    for (let copy = 2; this.#taken.has(id); copy++) id = `${wanted}${copy}`;
    this.#taken.add(id);
    return id;
  }
}

function wordsOf(name = ""): string[] {
  const spaced = name.replaceAll(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, " ");
  return spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}
