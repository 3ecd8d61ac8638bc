import * as v from "valibot";
import { blankOr, ExportError, listOf, name, oneOf } from "../fields.ts";
import { type Step, translation } from "../translation.ts";
import { castTo, inOrder, refuseRepeats } from "./columns.ts";

const aggregation = v.object({
  aggFunction: oneOf({
    sum: "sum",
    count: "count",
    average: "mean",
    min: "min",
    max: "max",
    concat: "concat",
  }),
  attribute: blankOr(name),
  "result attribute": name,
});

export const aggregate = translation(
  { aggregations: listOf(aggregation), groupByKeys: listOf(name) },
  ({ aggregations, groupByKeys: by }, { input }) => {
    if (aggregations.length + by.length === 0) throw new ExportError('"aggregations" is empty');
    const { steps, textOf } = textColumns(aggregations, by);
    const calls = aggregations.map(({ aggFunction, attribute, "result attribute": result }, at) => {
      if (!attribute && aggFunction !== "count")
        throw new ExportError(`"aggregations.${at}.attribute" is missing`);
      const column = attribute && aggFunction === "concat" ? textOf.get(attribute) : attribute;
      return [result, column ? [aggFunction, column] : [aggFunction]] as const;
    });
    const names = [...by, ...calls.map(([result]) => result)];
    refuseRepeats(names);
    const columns = Object.fromEntries(calls);
    const counts = calls
      .filter(([, [call]]) => call === "count")
      .map(([result]) => [result, "int32"] as const);
    const [first, ...rest] = [
      ...steps,
      {
        type: "aggregate",
        ...(by.length > 0 ? { by } : { whenEmpty: "nothing" }),
        columns,
        ...(calls.some(([, [call]]) => call === "sum" || call === "concat") && { fillNulls: true }),
      },
    ];
    return [
      { ...first, input: input() },
      ...rest,
      counts.length > 0 && castTo(Object.fromEntries(counts)),
      inOrder(names, [...by, ...Object.keys(columns)]),
    ];
  },
);

/**
 * Texera's `concat` spells values as its casts do: 3.0, not 3. So it reads a column that has been cast to text,
 * which is a copy if the original is needed too.
 */
function textColumns(
  aggregations: readonly v.InferOutput<typeof aggregation>[],
  by: readonly string[],
): { steps: Step[]; textOf: ReadonlyMap<string, string> } {
  const columnsOf = (isConcat: boolean): string[] =>
    aggregations.flatMap(({ aggFunction, attribute }) =>
      attribute && (aggFunction === "concat") === isConcat ? attribute : [],
    );
  const [joined, originals] = [columnsOf(true), new Set([...by, ...columnsOf(false)])];
  const textOf = new Map<string, string>();
  const sourceOf = new Map([...originals, ...joined].map((column) => [column, column]));
  for (const column of new Set(joined)) {
    let text = column;
    if (originals.has(column)) while (sourceOf.has(text)) text += " as text";
    textOf.set(column, text);
    sourceOf.set(text, column);
  }
  const steps: Step[] = [];
  if (joined.some((column) => originals.has(column)))
    steps.push({ type: "select", columns: Object.fromEntries(sourceOf) });
  if (joined.length > 0)
    steps.push(castTo(Object.fromEntries(Array.from(textOf.values(), (text) => [text, "text"]))));
  return { steps, textOf };
}
