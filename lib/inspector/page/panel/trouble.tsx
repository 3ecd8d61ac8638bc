import type { VNode } from "preact";
import type { Focus } from "../../protocol.ts";
import { formatCount, formatPath, sentence } from "../wording.ts";
import { RowsTable } from "./rows-table.tsx";

/** How an operator's latest attempt failed, with the row that it failed on. */
export function Trouble({
  threw: { operator, path, reason, row },
}: {
  readonly threw: Pick<Focus["threw"][number], "operator" | "path" | "reason" | "row">;
}): VNode {
  const where =
    row?.index === undefined
      ? "on this row"
      : `on row ${formatCount(row.index)} of its input, counting from 0`;
  return (
    <section class="trouble tone-failed" aria-label={`Failure of ${operator}`}>
      <strong>{reason}</strong>
      {row && <RowsTable {...row.preview} />}
      <p class="caption">{sentence([path && `Iteration ${formatPath(path)}`, row && where])}</p>
    </section>
  );
}
