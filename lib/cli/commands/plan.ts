import type { Command } from "../command.ts";
import { json } from "../flags/json.ts";
import { mode } from "../flags/mode.ts";
import { texeraFlags } from "../flags/texera.ts";
import { terminal } from "../terminal.ts";

export const plan: Command = {
  name: "plan",
  operand: "FILE",
  help: "Show a workflow's regions, links and loops",
  flags: [json, mode, ...texeraFlags],

  async execute(args, signal) {
    const { plan } = await import("../../index.ts");
    const { openWorkflow } = await import("../open-workflow.ts");
    const { formatPlan } = await import("../format/format-plan.ts");
    const { workflow, options } = await openWorkflow(args, signal);
    const planned = plan(workflow, options);
    terminal.out(
      args.flags.has(json.name) ? `${JSON.stringify(planned, null, 2)}\n` : await formatPlan(planned),
    );
  },
};
