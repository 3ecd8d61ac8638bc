import type { Command } from "../command.ts";
import { optionFlags } from "../flags/option-flags.ts";
import { texeraFlags } from "../flags/texera.ts";
import { input, param } from "../flags/values.ts";
import { printable } from "../format/printable.ts";
import { terminal } from "../terminal.ts";

export const check: Command = {
  name: "check",
  operand: "FILE",
  help: "List a workflow's problems without running it",
  flags: [param, input, ...optionFlags, ...texeraFlags],

  async execute(args, signal) {
    const { check } = await import("../../index.ts");
    const { openWorkflow } = await import("../open-workflow.ts");
    const { workflow, options } = await openWorkflow(args, signal);
    await check(workflow, options);
    terminal.out(`${printable(args.operand)}: no problems found\n`);
  },
};
