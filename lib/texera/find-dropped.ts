import type { Loops } from "./find-loops.ts";
import { type ExportedOperator, sourcesOf } from "./read-export.ts";

/** The unsupported operators with all that depends on them. A loop that loses its Loop End goes whole. */
export function findDropped(
  operators: readonly ExportedOperator[],
  unsupported: readonly ExportedOperator[],
  { ends }: Loops,
): Set<ExportedOperator> {
  const dependents = new Map(operators.map((operator) => [operator, [] as ExportedOperator[]]));
  for (const operator of operators)
    for (const source of sourcesOf(operator)) dependents.get(source)!.push(operator);
  for (const [start, end] of ends) dependents.get(end)!.push(start);
  const dropped = new Set(unsupported);
  for (const operator of dropped) for (const dependent of dependents.get(operator)!) dropped.add(dependent);
  return dropped;
}
