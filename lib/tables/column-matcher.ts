import type { DataType, RecordBatch, Schema } from "apache-arrow";
import { ColumnError } from "./column-error.ts";
import { ColumnExtent } from "./column-extent.ts";
import { describeType, fieldNames, sameType } from "./column-types.ts";
import { plainSchema, schemaOf } from "./schema-of.ts";
import { Conflict, widerType } from "./wider-type.ts";

/**
 * Finds the one schema that holds a series of batches. Columns match by name, and types widen where no
 * value changes. `strict` refuses new and missing columns, which `merge` lets `conform` fill with nulls.
 */
export class ColumnMatcher {
  readonly #merges: boolean;
  #extent = new ColumnExtent();
  #schema: Schema | undefined;
  #hasRows = false;

  constructor(schema: "strict" | "merge") {
    this.#merges = schema === "merge";
  }

  /** Undefined until a batch has come. */
  get schema(): Schema | undefined {
    return this.#schema;
  }

  /** Throws a `ColumnError` when the batch conflicts with the earlier ones. */
  add(batch: RecordBatch): void {
    const schema = batch.schema === this.#schema ? batch.schema : plainSchema(batch.schema);
    if (batch.numRows === 0) {
      if (!this.#hasRows) this.#schema = this.#schema ? this.#withColumnsOf(this.#schema, schema) : schema;
      return;
    }
    if (!this.#hasRows) this.#schema = schema;
    else if (schema !== this.#schema) this.#schema = this.#widened(this.#schema!, schema, batch);
    this.#hasRows = true;
    const { children } = batch.data;
    for (let c = 0; c < children.length; c++) this.#extent.part(schema.fields[c]!.name).add(children[c]!);
  }

  /** Throws as `add` would for one of these batches, and leaves the matcher as it is. */
  check(batches: readonly RecordBatch[]): void {
    if (batches.every((batch) => batch.schema === this.#schema)) return;
    const trial = new ColumnMatcher(this.#merges ? "merge" : "strict");
    trial.#extent = this.#extent.copy();
    trial.#schema = this.#schema;
    trial.#hasRows = this.#hasRows;
    for (const batch of batches) trial.add(batch);
  }

  /** Adds all of the batches or, if it throws, none. */
  addAll(batches: readonly RecordBatch[]): void {
    if (batches.length > 1) this.check(batches);
    for (const batch of batches) this.add(batch);
  }

  #withColumnsOf(known: Schema, other: Schema): Schema {
    if (known === other || (!this.#merges && known.fields.length > 0)) return known;
    const names = new Set(fieldNames(known.fields));
    const fields = [...known.fields, ...other.fields.filter(({ name }) => !names.has(name))];
    return schemaOf(
      fieldNames(fields),
      fields.map((field) => field.type as DataType),
    );
  }

  #widened(known: Schema, other: Schema, batch: RecordBatch): Schema {
    const names = fieldNames(known.fields);
    const types = known.fields.map((field) => field.type as DataType);
    if (!this.#merges) refuseOtherNames(names, fieldNames(other.fields));
    other.fields.forEach(({ name, type }, c) => {
      const at = names[c] === name ? c : names.indexOf(name);
      if (at < 0) types[names.push(name) - 1] = type;
      else if (!sameType(types[at]!, type)) {
        const extent = new ColumnExtent();
        extent.add(batch.data.children[c]!);
        const wider = widerType({ type: types[at]!, extent: this.#extent.part(name) }, { type, extent });
        if (wider instanceof Conflict) throw conflictError(name, types[at]!, type, wider);
        types[at] = wider;
      }
    });
    return schemaOf(names, types);
  }
}

function refuseOtherNames(known: readonly string[], names: readonly string[]): void {
  if (known.length === names.length && known.every((name, c) => name === names[c])) return;
  const added = names.find((name) => !known.includes(name));
  const name = added ?? known.find((candidate) => !names.includes(candidate));
  if (name === undefined) return;
  const sides = `earlier rows have ${JSON.stringify(known)}, and these have ${JSON.stringify(names)}`;
  throw new ColumnError(
    `Column ${JSON.stringify(name)} is ${added === undefined ? "missing" : "new"}: ${sides}`,
    name,
  );
}

function conflictError(name: string, known: DataType, type: DataType, { reason }: Conflict): ColumnError {
  const sides = `holds ${describeType(known)} in earlier rows and ${describeType(type)} in these`;
  return new ColumnError(`Column ${JSON.stringify(name)} ${sides}${reason && `: ${reason}`}`, name);
}
