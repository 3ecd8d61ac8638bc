import type { Execution } from "../../index.ts";
import type { TemporalExecution } from "../../temporal/index.ts";
import { type Command, UsageError } from "../command.ts";
import { inspect, trace } from "../flags/inspect.ts";
import { json } from "../flags/json.ts";
import { optionFlags } from "../flags/option-flags.ts";
import { connectionFlags, temporal } from "../flags/temporal.ts";
import { texeraFlags } from "../flags/texera.ts";
import { answer, input, param } from "../flags/values.ts";
import { terminal } from "../terminal.ts";

export const run: Command = {
  name: "run",
  operand: "FILE",
  help: "Run a workflow and print its results",
  flags: [
    json,
    param,
    input,
    answer,
    ...optionFlags,
    inspect,
    trace,
    temporal,
    ...connectionFlags,
    ...texeraFlags,
  ],

  async execute(args, signal, refuseExit) {
    const [{ start }, { openWorkflow }, { showProgress }] = await Promise.all([
      import("../../index.ts"),
      import("../open-workflow.ts"),
      import("../show-progress.ts"),
    ]);
    const opened = await openWorkflow(args, signal);
    refuseExit();

    async function report(execution: Execution | TemporalExecution): Promise<void> {
      const result = await execution.result.finally(showProgress(execution.events$));
      const { formatResult } = args.flags.has(json.name)
        ? await import("../format/result-as-json.ts")
        : await import("../format/result-as-text.ts");
      for await (const piece of formatResult(result)) {
        if (!terminal.out(piece)) return;
      }
    }

    if (args.flags.has(temporal.name)) {
      const { startOnTemporal } = await import("../start-on-temporal.ts");
      return report(startOnTemporal(opened, args));
    }
    const stray = connectionFlags.find(({ name }) => args.flags.has(name));
    if (stray) throw new UsageError(`--${stray.name} needs --temporal`);
    if (!args.flags.has(inspect.name) && !args.flags.has(trace.name))
      return report(start(opened.workflow, opened.options));
    const { runWatched } = await import("../run-watched.ts");
    await runWatched(opened, args, signal, report);
  },
};
