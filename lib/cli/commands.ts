import type { Command } from "./command.ts";
import { check } from "./commands/check.ts";
import { importExport } from "./commands/import.ts";
import { inspect } from "./commands/inspect.ts";
import { jobCommands } from "./commands/jobs.ts";
import { plan } from "./commands/plan.ts";
import { run } from "./commands/run.ts";
import { tables } from "./commands/tables.ts";
import { worker } from "./commands/worker.ts";

/** Every command, in the order that help lists them. */
export const commands: readonly Command[] = [
  run,
  check,
  plan,
  importExport,
  inspect,
  tables,
  worker,
  ...jobCommands,
];
