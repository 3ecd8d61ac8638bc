import { Utf8 } from "apache-arrow";
import * as v from "valibot";
import { batchOf } from "../tables/batch-of.ts";
import { columnOf } from "../tables/column-of.ts";
import { schemaOf } from "../tables/schema-of.ts";
import { defineOperator } from "./define-operator.ts";
import { columnName } from "./properties.ts";

export const text = defineOperator({
  type: "text",
  description: "A row for each line",
  ports: {},
  properties: {
    text: v.pipe(v.string(), v.description("The lines")),
    column: v.optional(v.pipe(columnName, v.description("The column's name")), "line"),
  },
  open: (properties) => ({
    finish() {
      const lines = properties.text.split(/\r\n|\n|\r/);
      // A line break ends a line; it does not begin an empty one.
      if (lines.at(-1) === "") lines.pop();
      const data = columnOf(lines, new Utf8());
      return batchOf(schemaOf([properties.column], [data.type]), [data], lines.length);
    },
  }),
});
