import type { DataType, RecordBatch } from "apache-arrow";
import { nullCount } from "../../tables/column-layout.ts";
import { describeType } from "../../tables/column-types.ts";
import type { Warned } from "../../tables/key-ids.ts";
import { commonType } from "../../tables/wider-type.ts";

const runs = new WeakMap<AbortSignal, Map<string, EarlierTypes>>();

/** A loop that reads a file an iteration infers the types of each anew: 94110 is a number, and 02134 is not. */
export class EarlierTypes {
  /** The first type that each column had values of. Null once it has been warned of. */
  readonly #columns = new Map<string, { type: DataType; path: string } | null>();

  /** An operator whose path is a variable is set up anew for each value, but keeps these. */
  static of(run: AbortSignal, operator: string): EarlierTypes {
    const known = runs.get(run) ?? new Map<string, EarlierTypes>();
    const types = known.get(operator) ?? new EarlierTypes();
    runs.set(run, known.set(operator, types));
    return types;
  }

  compare({ schema, data }: RecordBatch, path: string, user: Warned): void {
    schema.fields.forEach(({ name }, c) => {
      const column = data.children[c]!;
      const known = this.#columns.get(name);
      if (known === null || nullCount(column) === column.length) return;
      if (!known) return void this.#columns.set(name, { type: column.type, path });
      if (commonType(known.type, column.type)) return;
      this.#columns.set(name, null);
      user.warn(
        `Column ${JSON.stringify(name)} holds ${describeType(known.type)} in "${known.path}" and ` +
          `${describeType(column.type)} in "${path}". Give it one type, with "types" in this read or a cast after it.`,
      );
    });
  }
}
