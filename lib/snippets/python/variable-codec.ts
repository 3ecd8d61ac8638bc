// Variables and scopes on the wire.
import type { Table } from "apache-arrow";
import { ColumnError } from "../../tables/column-error.ts";
import { concatBatches } from "../../tables/concat-batches.ts";
import { Opaque } from "../../tables/opaque.ts";
import { tableOf } from "../../tables/table-of.ts";
import { toBatches } from "../../tables/to-batches.ts";
import type { Namespace, Scope, Variables } from "../host.ts";
import { typesOf } from "../variable-types.ts";
import { encodeBatch } from "./columns.ts";
import type { Request } from "./connection.ts";
import { originalOf } from "./originals.ts";
import type * as wire from "./protocol.ts";
import type { SentTables } from "./sent-tables.ts";
import { decodeValue, encodeCell, encodeValue } from "./values.ts";

/** A namespace that Python knows by this number. */
export interface Numbered extends Namespace {
  readonly id: number;
}

export class VariableCodec {
  readonly #tables: SentTables;

  constructor(tables: SentTables) {
    this.#tables = tables;
  }

  /** With `names`, leaves other variables out. With a `reader`, Python keeps the tables for its next call. */
  encodeScope(scope: Scope, to: Request, names?: readonly string[] | null, reader?: number): wire.WireScope {
    return scope.flatMap((layer, depth): wire.WireScope => {
      if ("namespace" in layer) return [(layer.namespace as Numbered).id];
      if ("attempt" in layer) {
        const { number } = layer.attempt;
        return number && (!names || names.includes("attempt")) ? [[["attempt", number]]] : [];
      }
      const place = reader === undefined ? undefined : `variable ${reader} ${depth}`;
      const variables = this.encode(layer.values, to, names, place);
      return variables.length > 0 ? [variables] : [];
    });
  }

  encode(
    values: Variables,
    to: Request,
    names?: readonly string[] | null,
    place?: string,
  ): wire.WireVariables {
    const wanted = Object.entries(values).filter(([name]) => !names || names.includes(name));
    return wanted.map(([name, value]) => {
      const original = originalOf(value);
      if (original !== undefined) return [name, ["saved", original]];
      const type = typesOf(values)?.get(name);
      const encodeTable = (table: Table): wire.WireValue =>
        place && table === value
          ? ["known", this.#tables.send(`${place} ${name}`, table, to)]
          : ["table", encodeBatch(concatBatches(toBatches(table)), to)];
      try {
        return [name, type ? encodeCell(value, type) : encodeValue(value, encodeTable)];
      } catch (error) {
        // It is an error only if a snippet uses it.
        return [
          name,
          ["opaque", error instanceof TypeError ? error.message : "a value that Python cannot hold"],
        ];
      }
    });
  }

  decode(wired: wire.WireVariables, buffers: readonly Uint8Array[]): Variables {
    const variables = Object.create(null) as Record<string, unknown>;
    const table = (rows: wire.WireRows): Table => tableOf(this.#tables.receive(rows, buffers));
    for (const [name, value] of wired) {
      try {
        variables[name] = decodeValue(value, { float: Number, table });
      } catch (error) {
        if (!(error instanceof ColumnError)) throw error;
        variables[name] = new Opaque("<Python DataFrame>");
      }
    }
    return variables;
  }
}
