import type { Command } from "../command.ts";
import { json } from "../flags/json.ts";
import { optionFlags } from "../flags/option-flags.ts";
import { terminal } from "../terminal.ts";

export const run: Command = {
  name: "run",
  operand: "FILE",
  help: "Run a workflow and print its results",
  flags: [json, ...optionFlags],

  async execute(args, signal) {
    const [{ start }, { openWorkflow }, { showProgress }] = await Promise.all([
      import("../../index.ts"),
      import("../open-workflow.ts"),
      import("../show-progress.ts"),
    ]);
    const { workflow, options } = await openWorkflow(args, signal);
    const execution = start(workflow, options);
    const result = await execution.result.finally(showProgress(execution.events$));

    const { formatResult } = args.flags.has(json.name)
      ? await import("../format/result-as-json.ts")
      : await import("../format/result-as-text.ts");
    for await (const piece of formatResult(result)) {
      if (!terminal.out(piece)) return;
    }
  },
};
