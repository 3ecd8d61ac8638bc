// Not a cross join, whose rows follow the side that also gives the first columns.
import { concatBatches } from "../../tables/concat-batches.ts";
import { take } from "../../tables/take.ts";
import { toBatches } from "../../tables/to-batches.ts";
import { batchFromColumns } from "../../tables/with-columns.ts";
import { defineOperator } from "../define-operator.ts";

const BATCH_ROWS = 65_536;

export const product = defineOperator({
  type: "product",
  description: "For each right row, all left rows, whose columns come first.",
  ports: { right: "one", left: "dependee" },
  open(_, { tables }) {
    const left = concatBatches(toBatches(tables.get("left")));
    return {
      *batch(right) {
        const names = namesOf(left.schema.names.map(String), right.schema.names.map(String));
        const total = left.numRows * right.numRows;
        for (let first = 0; first === 0 || first < total; first += BATCH_ROWS) {
          const pairs = new Int32Array(Math.min(BATCH_ROWS, total - first));
          const leftRows = pairs.map((_, at) => (first + at) % left.numRows);
          const rightRows = pairs.map((_, at) => Math.floor((first + at) / left.numRows));
          const columns = [take(left, leftRows), take(right, rightRows)].flatMap(({ data }) => data.children);
          yield batchFromColumns(names, columns, pairs.length);
        }
      },
    };
  },
});

function namesOf(left: readonly string[], right: readonly string[]): string[] {
  const names = [...left];
  for (let name of right) {
    if (left.includes(name)) while (names.includes(name) || right.includes(name)) name += "#@1";
    names.push(name);
  }
  return names;
}
