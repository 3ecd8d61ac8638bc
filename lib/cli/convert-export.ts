import { dirname } from "node:path";
import { fromTexera } from "../texera/from-texera.ts";
import type { Workflow } from "../workflow/workflow.ts";
import type { Arguments } from "./command.ts";
import { data, skipUnsupported } from "./flags/texera.ts";
import { terminal } from "./terminal.ts";

/** The workflow for the Texera export that a command line names. */
export function convertExport(
  exported: unknown,
  { operand, flags }: Arguments,
  directory?: string,
): Workflow {
  return fromTexera(exported, {
    data: flags.get(data.name)?.[0] ?? dirname(operand),
    directory,
    skipUnsupported: flags.has(skipUnsupported.name),
    warn: (message) => terminal.warn(message),
  });
}
