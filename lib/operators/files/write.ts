import { checkFile, writeProperties } from "../../files/file-properties.ts";
import { fillPath } from "./fill-path.ts";
import type { FileWriter } from "../../files/file-writer.ts";
import { defineOperator } from "../define-operator.ts";

export const write = defineOperator({
  type: "write",
  description: "Writes its input to a CSV, TSV, JSON, JSON Lines, Parquet or Arrow file, and passes it on.",
  properties: writeProperties,
  check: (properties) => checkFile(properties, "write"),
  async open(properties, context) {
    const { resolvePath } = await import("../../files/file-system.ts");
    const { FileWriter } = await import("../../files/file-writer.ts");
    let writer: FileWriter | undefined;
    let values = "";
    // The loop's variables arrive after `open`.
    const start = async () => {
      const filled = await fillPath(properties.path, context);
      values = filled.values;
      return new FileWriter(resolvePath(context.directory, filled.path), properties, context.signal);
    };
    return {
      async batch(batch) {
        writer ??= await start();
        await writer.append(batch);
        return batch;
      },
      async finish() {
        const { path } = (writer ??= await start());
        const { keepOnFailure } = properties;
        await writer.commit((draft) => context.replaceFile({ path, draft, values, keepOnFailure }));
      },
      abort: () => writer?.discard(),
    };
  },
});
