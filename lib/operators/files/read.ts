import type { RecordBatch } from "apache-arrow";
import { checkFile, readProperties } from "../../files/file-properties.ts";
import { fillPath } from "./fill-path.ts";
import { defineOperator } from "../define-operator.ts";

export const read = defineOperator({
  type: "read",
  description: "Reads a CSV, TSV, JSON, JSON Lines, Parquet or Arrow file.",
  ports: { input: "optional" },
  properties: readProperties,
  check: checkFile,
  async open(properties, context) {
    const { resolvePath } = await import("../../files/file-system.ts");
    const { readFile } = await import("../../files/read-file.ts");
    let batches: AsyncGenerator<RecordBatch, void> | undefined;
    return {
      // An input only places the operator in a loop. Its rows are not used.
      batch() {},
      async *finish() {
        const { path } = await fillPath(properties.path, context);
        const file = resolvePath(context.directory, path);
        await context.noteInput(file);
        batches = readFile(file, properties, context);
        yield* batches;
      },
      async abort() {
        await batches?.return();
      },
    };
  },
});
