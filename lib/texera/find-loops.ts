import { type ExportedOperator, sourcesOf } from "./read-export.ts";

/** The Loop Starts whose bodies each operator's output is in, outermost first, and each loop's Loop End. */
export interface Loops {
  readonly open: ReadonlyMap<ExportedOperator, readonly ExportedOperator[]>;
  readonly ends: ReadonlyMap<ExportedOperator, ExportedOperator>;
}

/** Loops that do not nest are left for the workflow's own validation to refuse. */
export function findLoops(operators: readonly ExportedOperator[]): Loops {
  const open = new Map<ExportedOperator, readonly ExportedOperator[]>();
  const ends = new Map<ExportedOperator, ExportedOperator>();
  for (const operator of operators) {
    let nest = sourcesOf(operator)
      .map((source) => open.get(source)!)
      .reduce((deepest, other) => (other.length > deepest.length ? other : deepest), []);
    if (operator.type === "LoopStart") nest = [...nest, operator];
    if (operator.type === "LoopEnd" && nest.length > 0) {
      ends.set(nest.at(-1)!, operator);
      nest = nest.slice(0, -1);
    }
    open.set(operator, nest);
  }
  return { open, ends };
}
