import { fatal } from "../../../actors/fatal.ts";
import type { Replacement } from "../../files/file-ledger.ts";
import type { WriteOptions } from "../../files/file-properties.ts";
import { basename, resolvePath } from "../../files/file-system.ts";
import { FileWriter } from "../../files/file-writer.ts";
import { formatOf } from "../../files/formats.ts";
import type { OperatorContext } from "../define-operator.ts";
import { fillPath } from "./fill-path.ts";

export interface Writing {
  readonly writer: FileWriter;
  commit(): Promise<void>;
}

/** Begins the file, or this iteration's part of it. */
export async function writePath(
  template: string,
  options: WriteOptions,
  context: OperatorContext,
): Promise<Writing> {
  const { repeat, keepOnFailure } = options;
  const { path: asked, shown, values } = await fillPath(template, context);
  if (shown !== asked)
    context.warn(`"${asked}" is written as "${shown}", so that "read" of its folder finds it.`);
  const path = resolvePath(context.directory, shown);
  const begin = (file: Omit<Replacement, "draft" | "values">, as: WriteOptions): Writing => {
    const writer = new FileWriter(file.path, as, context, path);
    return {
      writer,
      commit: () => writer.commit((draft) => context.replaceFile({ ...file, draft, values, repeat })),
    };
  };
  if (repeat !== "append") return begin({ path, keepOnFailure }, options);
  if (!context.inLoop)
    throw fatal(
      new Error(
        '"repeat": "append" joins the iterations of a loop, and the operator is in none. It never adds to an old file.',
      ),
    );
  const partOf = { name: basename(path), options: { ...options, format: formatOf(path, options.format) } };
  return begin(
    { path: resolvePath(path, `../.dalsegno-${crypto.randomUUID()}.part`), partOf },
    { format: "arrow" },
  );
}
