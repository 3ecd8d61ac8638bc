import type { Table } from "apache-arrow";
import type { DocumentStore } from "../../actors/store.ts";
import type { FinishedAhead } from "../lanes/concurrent-loops.ts";
import type { LoopEndProperties } from "../operators/loop-end.ts";
import type { Assembly } from "../run/assembly.ts";
import { numberRows } from "../run/loops/keep-rows.ts";
import { ColumnMatcher } from "../tables/column-matcher.ts";
import { tableOf } from "../tables/table-of.ts";
import { lookUp } from "../workflow/graph.ts";
import { outputUris } from "../workflow/plan/uris.ts";

/** Each Loop End's rows so far, with those that lanes have finished `ahead`. One whose rows are gone is left out. */
export async function partialRows(
  { graph, loops, tally }: Assembly,
  documents: DocumentStore,
  ahead: readonly FinishedAhead[],
): Promise<Record<string, Table>> {
  const tables = new Map<string, Table>();
  for (const [start, end] of graph.ends) {
    const uri = outputUris(end).result;
    const options = lookUp(graph.nodes, end).properties as LoopEndProperties;
    if (!documents.exists(uri) && tally.iterations.get(start) && !lookUp(loops, start).current) continue;
    const batches = documents.exists(uri) ? [...(await documents.readWhole(uri))] : [];
    const columns = new ColumnMatcher(options.schema);
    columns.addAll(batches);
    for (const { loop, iteration, rows } of options.collect === "all" ? ahead : []) {
      if (loop !== start) continue;
      try {
        const numbered = numberRows(rows, iteration, options);
        columns.addAll(numbered);
        batches.push(...numbered);
      } catch {
        // Loop End will refuse these when their turn comes.
      }
    }
    tables.set(end, tableOf(batches));
  }
  return Object.fromEntries(tables);
}
