import { checkFile, writeProperties } from "../../files/file-properties.ts";
import { fillPath } from "./fill-path.ts";
import type { FileWriter } from "../../files/file-writer.ts";
import { defineOperator } from "../define-operator.ts";

export const write = defineOperator({
  type: "write",
  description: "Writes its input to a CSV, TSV, JSON, JSON Lines, Parquet or Arrow file, and passes it on.",
  properties: writeProperties,
  check: checkFile,
  async open(properties, context) {
    const { resolvePath } = await import("../../files/file-system.ts");
    const { claimFile } = await import("./claim-file.ts");
    const { FileWriter } = await import("../../files/file-writer.ts");
    let writer: FileWriter | undefined;
    // The loop's variables arrive after `open`.
    const start = async () => {
      const filled = await fillPath(properties.path, context);
      const path = resolvePath(context.directory, filled.path);
      await claimFile(path, filled.values, context);
      return new FileWriter(path, properties, context.signal);
    };
    return {
      async batch(batch) {
        writer ??= await start();
        await writer.append(batch);
        return batch;
      },
      async finish() {
        const { path } = (writer ??= await start());
        await writer.commit(() => (properties.keepOnFailure ? undefined : context.noteOutput(path)));
      },
      abort: () => writer?.discard(),
    };
  },
});
