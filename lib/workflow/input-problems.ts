import { input } from "../operators/input.ts";
import { isInputRows } from "../tables/input-batches.ts";
import { describeValue } from "../tables/value-kind.ts";
import { isRecord } from "../validation/is-record.ts";
import { suggest } from "../validation/nearest.ts";
import type { Problem } from "../validation/workflow-error.ts";
import type { Graph } from "./graph.ts";

/** What is wrong with the run's option `inputs`: each `input` operator needs rows, and nothing else takes any. */
export function inputProblems({ nodes }: Pick<Graph, "nodes">, given: unknown = {}): Problem[] {
  if (!isRecord(given) || isInputRows(given))
    return [{ message: `options: "inputs" must be an object from operator id to rows` }];
  const ids = [...nodes.values()].filter(({ definition }) => definition === input).map(({ id }) => id);
  const unknown = Object.keys(given).filter((id) => !ids.includes(id));
  return [
    ...unknown.map((id) => ({
      message: `unknown input ${JSON.stringify(id)}${suggest(id, ids) || `; the workflow has no "input" operator`}`,
    })),
    ...ids.flatMap((id) => {
      const rows = Object.hasOwn(given, id) ? given[id] : undefined;
      if (isInputRows(rows)) return [];
      const message =
        rows === undefined
          ? `its rows are missing: give them in the option "inputs", or with --input ${id}=FILE`
          : `expected a list of rows, a table, or an iterable of rows or batches, but received ${describeValue(rows)}`;
      return { operator: id, message };
    }),
  ];
}
