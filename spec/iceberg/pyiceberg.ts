import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { TableListing } from "../../lib/iceberg/index.ts";

/** By table name: `{ types, rows, snapshots, counted }`, found from each folder's version hint. */
export function readWithPyiceberg(python: string, { tables }: TableListing, properties = {}) {
  const input = JSON.stringify({
    tables: Object.fromEntries(tables.map(({ name, location }) => [name, location])),
    properties,
  });
  return JSON.parse(
    execFileSync(python, [join(import.meta.dirname, "read_tables.py")], { input, encoding: "utf8" }),
  );
}
