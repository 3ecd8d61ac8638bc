import type { Warn } from "../codec.ts";
import { excerpt } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";

/** The columns of all the files of one table, in the order first seen. */
export class ColumnsByName<Column> extends Map<string, Column> {
  readonly #headers: { file: string | undefined; names: readonly string[] }[] = [];

  /** For formats with a header, where a column that a file lacks is worth a word. */
  noteHeader(file: string | undefined, names: readonly string[]): void {
    if (names.length > 0) this.#headers.push({ file, names });
  }

  /** Once every file is surveyed. */
  check({ types = {} }: ReadOptions, warn: Warn): void {
    const names = [...this.keys()];
    // A name in `types` that no column has is most likely misspelt.
    const unknown = Object.keys(types).find((name) => !this.has(name));
    if (unknown !== undefined && names.length > 0)
      throw new Error(
        `"types" names ${excerpt(unknown)}, but the columns are ${names.map(excerpt).join(", ")}.`,
      );
    const [lacking, ...more] = this.#headers.filter((header) => header.names.length < names.length);
    if (lacking) {
      const present = new Set(lacking.names);
      const name = excerpt(names.find((column) => !present.has(column))!);
      const others = more.length > 0 ? ` Of the other files, ${more.length} lack some column too.` : "";
      warn(`"${lacking.file}" has no column ${name}, so its rows have nulls there.${others}`);
    }
    const twin = names.find((name) => name !== name.normalize() && this.has(name.normalize()));
    if (twin !== undefined)
      warn(
        `two columns are called ${excerpt(twin)}, in spellings that differ only in Unicode normalization.`,
      );
  }
}
