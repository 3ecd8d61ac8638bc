// The body of `flow.each`. Its loop hands it one row, so `retry`, `timeout` and `rate` hold for each row.
import type { RecordBatch } from "apache-arrow";
import * as v from "valibot";
import { andThen } from "../../actors/awaitable.ts";
import { defineOperator } from "../operators/define-operator.ts";
import { attemptOf } from "../snippets/host.ts";
import { checkedRowReader } from "../snippets/javascript/checked-row.ts";
import { runBlaming } from "../snippets/javascript/compiled.ts";
import { CopiedCells } from "../snippets/javascript/copied-cells.ts";
import { contextOf } from "../snippets/javascript/snippet-context.ts";
import { batchFromRows, isRow } from "../tables/batch-from-rows.ts";
import { fieldNames } from "../tables/column-types.ts";
import { describeValue } from "../tables/value-kind.ts";
import { withColumns } from "../tables/with-columns.ts";

export const eachOperator = defineOperator({
  type: "each",
  description: "Adds the columns that a function gives for the row",
  properties: { columns: v.function() },
  snippets: ({ columns }) => [{ name: "columns", kind: "expression", source: columns }],
  open: ({ columns }, context) =>
    andThen(context.snippet("columns"), ({ snippet, scope }) => ({
      batch(batch) {
        if (batch.numRows === 0) return undefined;
        const copied = CopiedCells.of(batch);
        return runBlaming(snippet, {}, () =>
          andThen(
            columns(checkedRowReader(batch, copied?.onRead)(0), contextOf(attemptOf(scope)!, 0)),
            (added) => withAdded(batch, added, copied),
          ),
        );
      },
    })),
});

function withAdded(batch: RecordBatch, added: unknown, copied: CopiedCells | undefined): RecordBatch {
  if (added === undefined || added === null) return batch;
  if (!isRow(added))
    throw new TypeError(`it must give an object of columns, or nothing, but gave ${describeValue(added)}`);
  const { schema, data } = batchFromRows([added], batch.schema, copied?.columnOf);
  return withColumns(batch, fieldNames(schema.fields), data.children);
}
