// Drives one relational operator through its hooks, so that a spec chooses the batches.
import * as fc from "fast-check";
import * as v from "valibot";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { emptyBatch } from "../../lib/tables/conform.ts";
import { tableOf } from "../../lib/tables/table-of.ts";
import { toBatches } from "../../lib/tables/to-batches.ts";
import { cut } from "../tables/arbitraries.ts";

export function parse(operator, properties) {
  return v.parse(v.object(operator.properties ?? {}), properties);
}

export function problems(operator, properties) {
  return operator.check(parse(operator, properties)).join("\n");
}

export function drive(operator, properties, batches, right?, warn = () => {}) {
  const parsed = parse(operator, properties);
  const context = { tables: new Map([["right", right]]), warn };
  const hooks = operator.open(parsed, context, operator.setUp?.(parsed));
  const take = (emitted) => (emitted?.next || emitted?.[0]?.schema ? [...emitted] : toBatches(emitted));
  return tableOf([...batches.flatMap((batch) => take(hooks.batch(batch, 0))), ...take(hooks.finish?.())]);
}

/** Each batch infers its own types, so they differ as they do after a `map`. */
export function batchesOf(rows, sizes: readonly number[] = []) {
  return cut<object>(rows, sizes).map((run) => batchFromRows(run));
}

export function withoutRows(row) {
  return emptyBatch(batchFromRows([row]).schema);
}

export const numberKey = fc.constantFrom(null, 0, 1, 2, -1, 1.5, 2 ** 40, NaN);
export const textKey = fc.constantFrom(null, "", "a", "a\0", "é", "a longer key", "a longer key!");

export function rowsWith(columns: Record<string, fc.Arbitrary<unknown>>, maxLength = 50) {
  return fc.array(fc.record(columns, { noNullPrototype: true }), { maxLength, size: "max" });
}
