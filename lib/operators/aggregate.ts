import type { RecordBatch } from "apache-arrow";
import * as v from "valibot";
import type { Accumulator } from "../tables/relational/accumulator.ts";
import { columnNames, listed, repeatedNames } from "../tables/relational/column-names.ts";
import { Concat } from "../tables/relational/concat.ts";
import { Count } from "../tables/relational/count.ts";
import { Extreme } from "../tables/relational/extreme.ts";
import { Sum } from "../tables/relational/sum.ts";
import { inColumn } from "../tables/column-error.ts";
import { NULL } from "../tables/column-types.ts";
import { concatBatches } from "../tables/concat-batches.ts";
import { buildBatches } from "../tables/in-batches.ts";
import { firstRows, KeyIds } from "../tables/key-ids.ts";
import { columnNamed } from "../tables/missing-column.ts";
import { nullColumn } from "../tables/null-column.ts";
import { plainColumn } from "../tables/plain-column.ts";
import { tableOf } from "../tables/table-of.ts";
import { take } from "../tables/take.ts";
import { batchFromColumns } from "../tables/with-columns.ts";
import { defineOperator } from "./define-operator.ts";
import { columnName } from "./properties.ts";
import { FILLING_NULLS, fillNulls, whenEmpty } from "./texera/relational-rules.ts";
import { named } from "../validation/schemas.ts";

const FUNCTIONS = {
  count: () => new Count(),
  sum: () => new Sum("sum"),
  mean: () => new Sum("mean"),
  min: () => new Extreme("min"),
  max: () => new Extreme("max"),
  concat: () => new Concat(),
} satisfies Record<string, () => Accumulator>;

const FUNCTION_NAMES = Object.keys(FUNCTIONS) as (keyof typeof FUNCTIONS)[];

const call: v.GenericSchema<readonly ["count"] | readonly [keyof typeof FUNCTIONS, string]> = v.union(
  [v.strictTuple([v.literal("count")]), v.strictTuple([v.picklist(FUNCTION_NAMES), columnName])],
  ({ input }) =>
    `Expected ["count"] or [function, column] with one of ${FUNCTION_NAMES.join(", ")}, but received ${JSON.stringify(input)}`,
);

export const aggregate = defineOperator({
  type: "aggregate",
  description: "A row for each group, in first-seen order. As in SQL, the functions skip nulls.",
  blocking: true,
  properties: {
    by: v.optional(
      v.pipe(columnNames, v.description("The columns to group by. Without any, all rows are one group.")),
      [],
    ),
    columns: v.optional(
      v.pipe(named(call), v.description('Name to [function, column]. ["count"] counts rows.')),
      {},
    ),
    fillNulls,
    whenEmpty,
  },
  check({ by, columns }) {
    const names = [...listed(by), ...Object.keys(columns)];
    return names.length === 0 ? ['It needs "by", "columns" or both'] : repeatedNames(names);
  },
  open(properties, context) {
    const by = listed(properties.by);
    const functions = properties.fillNulls ? { ...FUNCTIONS, ...FILLING_NULLS } : FUNCTIONS;
    const calls = Object.values(properties.columns).map(([name, source]) => ({
      source,
      accumulator: functions[name](),
    }));
    const groups = new KeyIds();
    const keyBatches: RecordBatch[] = [];
    return {
      batch(batch) {
        const keyColumns = by.map((name) => columnNamed(batch, name));
        const keys = batchFromColumns(by, keyColumns, batch.numRows);
        const known = groups.size;
        const ids = groups.add(keys.data.children, batch.numRows);
        if (known === 0 || groups.size > known)
          keyBatches.push(take(keys, firstRows(ids, known, groups.size)));
        for (const { source, accumulator } of calls) {
          try {
            // The rows themselves are a column without nulls.
            const column = source === undefined ? batch.data : plainColumn(columnNamed(batch, source));
            accumulator.add(column, ids, groups.size);
          } catch (error) {
            throw inColumn(source ?? "", error);
          }
        }
      },
      finish() {
        const length = by.length === 0 && properties.whenEmpty === "row" ? 1 : groups.size;
        groups.warnOfTwins(by, context);
        const names = [...by, ...Object.keys(properties.columns)];
        return buildBatches(0, length, (start, end) => {
          const { data } = concatBatches(
            end - start === length ? keyBatches : tableOf(keyBatches).slice(start, end).batches,
          );
          const keyColumns = by.map((_, c) => data.children[c] ?? nullColumn(NULL, 0));
          const results = calls.map(({ accumulator }) => accumulator.result(start, end));
          return batchFromColumns(names, [...keyColumns, ...results], end - start);
        });
      },
    };
  },
});
