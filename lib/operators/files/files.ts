import { TimestampMillisecond } from "apache-arrow";
import * as v from "valibot";
import { batchFromRows } from "../../tables/batch-from-rows.ts";
import { INT64, TEXT } from "../../tables/column-types.ts";
import { emptyBatch } from "../../tables/conform.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import { defineOperator } from "../define-operator.ts";
import { fillPath } from "./fill-path.ts";
import { templateProblems } from "./template-problems.ts";

export const files = defineOperator({
  type: "files",
  description: "Lists a pattern's or a folder's files: path, name, bytes and modified.",
  ports: { input: "optional" },
  properties: {
    pattern: v.pipe(
      v.string(),
      v.nonEmpty("Expected a pattern but received empty text"),
      v.description("Such as months/*.csv, relative to the workflow. {name} stands for that variable."),
    ),
  },
  check: ({ pattern }) => templateProblems(pattern),
  open: (properties, context) => ({
    // An input only places the operator in a loop. Its rows are not used.
    batch() {},
    async finish() {
      const { matchFiles } = await import("../../files/match-files.ts");
      const { pattern } = await fillPath(properties.pattern, context);
      const matches = await matchFiles(pattern, context.directory);
      await context.noteListing(
        pattern,
        matches.map(({ path }) => path),
      );
      const schema = schemaOf(
        ["path", "name", "bytes", "modified"],
        [TEXT, TEXT, INT64, new TimestampMillisecond("UTC")],
      );
      const rows = matches.map(({ path, name, stats }) => ({
        path,
        name,
        bytes: stats?.size,
        modified: stats?.mtime,
      }));
      if (rows.length > 0) return batchFromRows(rows, schema);
      context.warn(`No file matches "${pattern}".`);
      return emptyBatch(schema);
    },
  }),
});
