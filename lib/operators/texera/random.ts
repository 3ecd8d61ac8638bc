// What is drawn here is a table, so that a store, a thread and every operator that reads it have the same bytes.
import type { Table } from "apache-arrow";
import { defineOperator } from "../define-operator.ts";

const SIZE = 32;

export const random = defineOperator({
  type: "random",
  description: "One row of random bytes: a seed for sample, or a key for udf.",
  ports: { input: "optional" },
  open: () => ({
    // An input only places the operator in a loop. Its rows are not used.
    batch() {},
    finish: () => ({ bytes: crypto.getRandomValues(new Uint8Array(SIZE)) }),
  }),
});

/** The bytes of the `random` operator that is linked under this name, if one is. */
export function drawnBytes(tables: ReadonlyMap<string, Table>, name: string): Uint8Array | undefined {
  const table = tables.get(name);
  if (!table) return undefined;
  const bytes: unknown = table.getChild("bytes")?.get(0);
  if (bytes instanceof Uint8Array && bytes.length === SIZE) return bytes;
  throw new Error(`"tables.${name}" must be the id of a random operator`);
}
