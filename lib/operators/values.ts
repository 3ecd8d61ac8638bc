import * as v from "valibot";
import { defineOperator } from "./define-operator.ts";
import { isRecord } from "../validation/is-record.ts";

const row = v.pipe(
  v.custom<object>(isRecord, (issue) => `Expected a row, as an object, but received ${issue.received}`),
  v.metadata({ type: "object" }),
);

export const values = defineOperator({
  type: "values",
  description: "The rows given",
  ports: {},
  properties: { rows: v.pipe(v.array(row), v.description("Objects from column name to value")) },
  open: ({ rows }) => ({ finish: () => rows }),
});
