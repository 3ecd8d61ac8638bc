// Functions of one text may close over different values, and nothing can look into a closure. So the code that a run
// is given must be the very code that its module exports, which is what the other side will run.
import { isDeepStrictEqual } from "node:util";
import type { RunOptions } from "../../run/options.ts";
import { ownFile } from "../../run/version/source-files.ts";
import { startedScript } from "../../run/version/version.ts";
import type { Problem } from "../../validation/workflow-error.ts";
import type { Node } from "../../workflow/graph.ts";
import { codeIn } from "../../workflow/lane-workflow.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import { takenFromModule } from "./code-in-module.ts";
import { importWorkflow } from "./import-workflow.ts";

const message =
  `"module" must export the very workflow that is run, but this operator was built apart from it, and may close ` +
  `over other values; run the default export, and give what varies as parameters`;

/** What the module lacks altogether is for the other side to report. A `version` vouches for the code. */
export async function foreignCode(
  nodes: Iterable<Node>,
  { module, version }: RunOptions,
): Promise<Problem[]> {
  const holders = [...nodes].filter((node) => codeIn(node).length > 0);
  if (module === undefined || version !== undefined || holders.length === 0) return [];
  // The program itself may be waiting for this run, and its import would then never end.
  const program = startedScript();
  if (program && program === ownFile(String(module))) return [];
  const imported = await importWorkflow(new URL(module), { byNode: true }).catch(() => undefined);
  const { operators = {} } = (imported?.workflow ?? {}) as Partial<Workflow>;
  return holders.flatMap(({ id, written, definition }) => {
    const own = operators[id];
    if (!own) return [];
    const type = imported?.operators.find((each) => each.type === own.type) ?? own.type;
    const isOwn =
      (typeof type === "string" || type === definition) &&
      isDeepStrictEqual(takenFromModule(written), takenFromModule(own));
    return isOwn ? [] : { operator: id, message };
  });
}
