import type { RecordBatch } from "apache-arrow";
import type { Files } from "../../iceberg/files/files.ts";
import { readTable } from "../../iceberg/table/read-table.ts";
import type { StoredTable } from "../../iceberg/table/stored-table.ts";
import type { SavedDefinition } from "../definition.ts";

/** A loop cut loose from its workflow. Its tables are the store's own, which keeps them until the loop is over. */
export interface StoredLoop extends SavedDefinition {
  readonly loop: string;
  readonly input: StoredTable;
  readonly sides: readonly (readonly [operator: string, table: StoredTable])[];
  /** The global random generators that are seeded outside its body. Earlier versions left it out. */
  readonly seeded?: readonly string[];
}

export async function readWhole(files: Files, table: StoredTable): Promise<RecordBatch[]> {
  const batches = [];
  for await (const batch of readTable(files, table)) batches.push(batch);
  return batches;
}
