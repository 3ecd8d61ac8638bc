import type { Execution } from "../../index.ts";
import type { Command } from "../command.ts";
import { inspect, trace } from "../flags/inspect.ts";
import { json } from "../flags/json.ts";
import { optionFlags } from "../flags/option-flags.ts";
import { terminal } from "../terminal.ts";

export const run: Command = {
  name: "run",
  operand: "FILE",
  help: "Run a workflow and print its results",
  flags: [json, ...optionFlags, inspect, trace],

  async execute(args, signal) {
    const [{ start }, { openWorkflow }, { showProgress }] = await Promise.all([
      import("../../index.ts"),
      import("../open-workflow.ts"),
      import("../show-progress.ts"),
    ]);
    const opened = await openWorkflow(args, signal);

    async function report(execution: Execution): Promise<void> {
      const result = await execution.result.finally(showProgress(execution.events$));
      const { formatResult } = args.flags.has(json.name)
        ? await import("../format/result-as-json.ts")
        : await import("../format/result-as-text.ts");
      for await (const piece of formatResult(result)) {
        if (!terminal.out(piece)) return;
      }
    }

    if (!args.flags.has(inspect.name) && !args.flags.has(trace.name))
      return report(start(opened.workflow, opened.options));
    const { runWatched } = await import("../run-watched.ts");
    await runWatched(opened, args, signal, report);
  },
};
