import type { Data, RecordBatch } from "apache-arrow";
import * as v from "valibot";
import { andThen, type Awaitable, inTurn } from "../../actors/awaitable.ts";
import { columnOf } from "../tables/column-of.ts";
import { sameColumnsThroughout } from "../tables/same-columns-throughout.ts";
import { withColumns } from "../tables/with-columns.ts";
import { defineOperator, type OperatorContext } from "./define-operator.ts";
import { snippetSource, workers } from "./properties.ts";
import { named } from "../validation/schemas.ts";

type Bound = Awaited<ReturnType<OperatorContext["snippet"]>>;

const snippetName = (column: string): string => `columns.${column}`;

export const map = defineOperator({
  type: "map",
  description: "Adds or replaces columns",
  pure: true,
  properties: {
    columns: v.pipe(named(snippetSource), v.description("From column name to an expression on row")),
    workers,
  },
  takesWorkers: true,
  rowByRow: true,
  snippets: ({ columns }) =>
    Object.entries(columns).map(([column, source]) => ({
      name: snippetName(column),
      kind: "expression",
      source,
    })),
  open({ columns }, context) {
    const names = Object.keys(columns);
    return andThen(
      inTurn(names, (name) => context.snippet(snippetName(name))),
      (bound) => {
        const fit = sameColumnsThroughout();
        return {
          batch: (batch) => andThen(compute(bound, batch), (data) => fit(withColumns(batch, names, data))),
        };
      },
    );
  },
});

function compute(bound: readonly Bound[], batch: RecordBatch): Awaitable<readonly Data[]> {
  const [first] = bound;
  if (!first || batch.numRows === 0) return bound.map(() => columnOf([]));
  if (bound.every(({ host }) => host === first.host)) {
    const snippets = bound.map(({ snippet }) => snippet);
    return first.host.map(snippets, batch, first.scope);
  }
  const each = inTurn(bound, ({ host, snippet, scope }) => host.map([snippet], batch, scope));
  return andThen(each, (data) => data.flat());
}
