import { defineOperator } from "./define-operator.ts";

/** The plan gives it its Loop End's document of failures to read. */
export const failures = defineOperator({
  type: "failures",
  description: "The rows of a loop's skipped iterations, with where and why each failed",
  open: () => ({ batch: (batch) => batch }),
});
