import { pathToFileURL } from "node:url";
import { loadWorkflow } from "../files/load-workflow.ts";
import type { RunOptions, Workflow } from "../index.ts";
import { formFor } from "../run/storage/earlier-form.ts";
import { isTexeraExport } from "../texera/is-texera-export.ts";
import { holdSecrets } from "../validation/blank.ts";
import { bindParameters, readParameters, secretsOf } from "../workflow/parameters.ts";
import { type Arguments, UsageError } from "./command.ts";
import { optionFlags } from "./flags/option-flags.ts";
import { texeraFlags } from "./flags/texera.ts";
import { giveValues, type Opened } from "./give-values.ts";
import { isModule } from "./module-path.ts";
import { terminal } from "./terminal.ts";

/** The workflow that a command line names, and the options that its flags stand for. */
export async function openWorkflow(args: Arguments, signal: AbortSignal): Promise<Opened> {
  let options: RunOptions = { signal, print: (text) => terminal.err(text) };
  for (const flag of optionFlags) {
    const values = args.flags.get(flag.name);
    if (values) options = await flag.apply(options, values, args);
  }
  const { workflow, ...own } = isModule(args.operand)
    ? await openModule(args.operand)
    : await loadWorkflow(args.operand);
  options = { ...options, ...own };
  if (isTexeraExport(workflow)) {
    const { convertExport } = await import("./convert-export.ts");
    const form = await formFor(convertExport(workflow, args), options.store, (message) =>
      terminal.warn(message),
    );
    return giveValues({ workflow: form, options }, args);
  }
  const misplaced = texeraFlags.find(({ name }) => args.flags.has(name));
  if (misplaced)
    throw new UsageError(`--${misplaced.name} is for a Texera export, which "${args.operand}" is not`);
  return giveValues({ workflow: workflow as Workflow, options }, args);
}

async function openModule(path: string): Promise<RunOptions & { readonly workflow: unknown }> {
  const { importWorkflow } = await import("../lanes/module/import-workflow.ts");
  const { workflow, directory, operators } = await importWorkflow(path);
  return { workflow, directory, module: pathToFileURL(path), ...(operators.length > 0 && { operators }) };
}

/** For good: a run holds them only while it lasts, and its loops' variables are printed after that. */
export function holdSecretsOf({ workflow, options }: Opened): void {
  const declared = { parameters: readParameters((Object(workflow) as Workflow).parameters, () => {}) };
  holdSecrets(secretsOf(declared, bindParameters(declared, options.parameters).values));
}
