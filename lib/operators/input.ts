import { defineOperator } from "./define-operator.ts";
import { inputBatches } from "../tables/input-batches.ts";

export const input = defineOperator({
  type: "input",
  description: "The rows that the caller gives",
  ports: {},
  open: (_, context) => ({
    finish: () => inputBatches(context.input()),
  }),
});
