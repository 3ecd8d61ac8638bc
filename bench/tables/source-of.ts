import type { Table } from "apache-arrow";
import { defineOperator, type OperatorDefinition } from "../dalsegno.ts";

/** Hands over a table that is already in memory, as the peers' tables are. */
export function sourceOf(table: Table): OperatorDefinition {
  return defineOperator({ type: "table", ports: {}, open: () => ({ finish: () => table }) });
}
