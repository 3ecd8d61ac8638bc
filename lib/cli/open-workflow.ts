import { loadWorkflow } from "../files/load-workflow.ts";
import type { RunOptions, Workflow } from "../index.ts";
import type { Arguments } from "./command.ts";
import { optionFlags } from "./flags/option-flags.ts";
import { importWorkflow } from "./import-workflow.ts";
import { terminal } from "./terminal.ts";

/** The workflow that a command line names, and the options that its flags stand for. */
export async function openWorkflow(
  args: Arguments,
  signal: AbortSignal,
): Promise<{ workflow: Workflow; options: RunOptions }> {
  let options: RunOptions = { signal, print: (text) => terminal.err(text) };
  for (const flag of optionFlags) {
    const values = args.flags.get(flag.name);
    if (values) options = await flag.apply(options, values, args);
  }
  const { workflow, directory } = /\.m?js$/i.test(args.operand)
    ? await importWorkflow(args.operand)
    : await loadWorkflow(args.operand, (message) => terminal.warn(message));
  return { workflow: workflow as Workflow, options: { ...options, directory } };
}
