import type { RecordBatch } from "apache-arrow";
import { checkFile, readProperties } from "../../files/file-properties.ts";
import { defineOperator } from "../define-operator.ts";
import { EarlierTypes } from "./earlier-types.ts";
import { fillPath } from "./fill-path.ts";
import { templateProblems } from "./template-problems.ts";

const EXTENSION = /\.[a-z]{2,}\d?$/i;

export const read = defineOperator({
  type: "read",
  description: "Reads a file, a pattern or a folder.",
  ports: { input: "optional" },
  properties: readProperties,
  check(properties) {
    const mayBeFolder = !properties.format && !EXTENSION.test(properties.path);
    return mayBeFolder ? templateProblems(properties.path) : checkFile(properties);
  },
  setUp: (_, { id, signal }) => EarlierTypes.of(signal, id),
  async open(properties, context, earlier) {
    const { readPath } = await import("./read-path.ts");
    let batches: AsyncGenerator<RecordBatch, void> | undefined;
    return {
      // An input only places the operator in a loop. Its rows are not used.
      batch() {},
      async *finish() {
        const filled = await fillPath(properties.path, context);
        batches = readPath(filled, properties, context);
        for await (const batch of batches) {
          if (context.inLoop) earlier.compare(batch, filled.path, context);
          yield batch;
        }
      },
      async abort() {
        await batches?.return();
      },
    };
  },
});
