import { type Data, Int32, Int64, makeData } from "apache-arrow";
import * as v from "valibot";
import { batchOf } from "../tables/batch-of.ts";
import { schemaOf } from "../tables/schema-of.ts";
import { defineOperator } from "./define-operator.ts";
import { columnName } from "./properties.ts";
import { count } from "../validation/schemas.ts";

const BATCH_ROWS = 65_536;

export const range = defineOperator({
  type: "range",
  description: "The whole numbers from 0 to count - 1",
  ports: {},
  properties: {
    count: v.pipe(count, v.description("How many rows")),
    column: v.optional(v.pipe(columnName, v.description("The column's name")), "n"),
  },
  open: ({ count: total, column }) => ({
    *finish() {
      const numbers = total <= 2 ** 31 ? narrow : wide;
      for (let first = 0; first === 0 || first < total; first += BATCH_ROWS) {
        const data = numbers(first, Math.min(BATCH_ROWS, total - first));
        yield batchOf(schemaOf([column], [data.type]), [data], data.length);
      }
    },
  }),
});

function narrow(first: number, length: number): Data {
  return makeData({ type: new Int32(), data: new Int32Array(length).map((_, index) => first + index) });
}

function wide(first: number, length: number): Data {
  return makeData({
    type: new Int64(),
    data: new BigInt64Array(length).map((_, index) => BigInt(first + index)),
  });
}
