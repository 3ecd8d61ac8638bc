import type { Execution } from "../../index.ts";
import type { TemporalExecution } from "../../temporal/index.ts";
import { type Command, UsageError } from "../command.ts";
import { inspect, trace, traceLimit } from "../flags/inspect.ts";
import { journal } from "../flags/journal.ts";
import { json, jsonl } from "../flags/json.ts";
import { optionFlags } from "../flags/option-flags.ts";
import { connectionFlags, temporal } from "../flags/temporal.ts";
import { texeraFlags } from "../flags/texera.ts";
import { answer, input, param } from "../flags/values.ts";
import { store } from "../flags/store.ts";

export const run: Command = {
  name: "run",
  operand: "FILE",
  help: "Run a workflow and print its results",
  flags: [
    json,
    jsonl,
    param,
    input,
    answer,
    ...optionFlags,
    inspect,
    trace,
    traceLimit,
    temporal,
    ...connectionFlags,
    ...texeraFlags,
  ],

  async execute(args, signal, refuseExit) {
    const { flags } = args;
    if (flags.has(json.name) && flags.has(jsonl.name))
      throw new UsageError("--json and --jsonl do not go together");
    if (flags.has(answer.name) && !flags.has(store.name) && !flags.has(journal.name))
      throw new UsageError("--answer needs the --journal or --store of the run that asked");
    const [{ start }, { holdSecretsOf, openWorkflow }, { reportRun }] = await Promise.all([
      import("../../index.ts"),
      import("../open-workflow.ts"),
      import("../report-run.ts"),
    ]);
    const written = await openWorkflow(args, signal);
    holdSecretsOf(written);
    refuseExit();
    const isWatched = [inspect, trace, traceLimit].some(({ name }) => flags.has(name));
    const lines = flags.has(jsonl.name)
      ? (await import("../line-printer.ts")).linePrinter(written, {
          asWritten: isWatched || flags.has(store.name),
          isRemote: flags.has(temporal.name),
        })
      : undefined;
    const opened = lines?.opened ?? written;
    const report = (execution: Execution | TemporalExecution): Promise<void> =>
      reportRun(execution, opened.workflow, args, lines);

    if (flags.has(temporal.name)) {
      const { startOnTemporal } = await import("../start-on-temporal.ts");
      return report(startOnTemporal(opened, args));
    }
    const stray = connectionFlags.find(({ name }) => flags.has(name));
    if (stray) throw new UsageError(`--${stray.name} needs --temporal`);
    if (!isWatched) return report(start(opened.workflow, opened.options));
    const { runWatched } = await import("../run-watched.ts");
    await runWatched(opened, args, signal, report);
  },
};
