import { checkFile, writeProperties } from "../../files/file-properties.ts";
import { defineOperator } from "../define-operator.ts";
import type { Writing } from "./write-path.ts";

export const write = defineOperator({
  type: "write",
  description: "Writes its input to a file, and passes it on.",
  properties: writeProperties,
  check: (properties) => checkFile(properties, "write"),
  async open({ path, ...options }, context) {
    const { writePath } = await import("./write-path.ts");
    // The loop's variables arrive after `open`.
    let writing: Writing | undefined;
    return {
      async batch(batch) {
        writing ??= await writePath(path, options, context);
        await writing.writer.append(batch);
        return batch;
      },
      async finish() {
        writing ??= await writePath(path, options, context);
        await writing.commit();
      },
      abort: () => writing?.writer.discard(),
    };
  },
});
