import { pathToFileURL } from "node:url";
import { type Command, UsageError } from "../command.ts";
import { connectionFlags, connectionOptions, temporal } from "../flags/temporal.ts";
import { counted } from "../format/counted.ts";
import { printable } from "../format/printable.ts";
import { isModule } from "../module-path.ts";
import { terminal } from "../terminal.ts";

const slots = { name: "slots", value: "N", help: "Run this many activities at once: one a core by default" };
const journal = { name: "journal", value: "URL", help: "Share calls, quotas and questions in this Postgres" };
const version = {
  name: "run-version",
  value: "TEXT",
  help: "Compare this with a run's, in place of the source",
};

export const worker: Command = {
  name: "worker",
  operand: "[MODULE...]",
  help: "Take runs from a Temporal task queue until Ctrl-C",
  flags: [temporal, slots, journal, version, ...connectionFlags],

  async execute(args, signal) {
    const [count] = args.flags.get(slots.name) ?? [];
    if (count !== undefined && !/^[1-9]\d*$/.test(count))
      throw new UsageError(`--slots takes a whole number, 1 or more, not "${count}"`);
    const modules = args.operand === "" ? [] : [args.operand, ...args.more];
    for (const path of modules) {
      if (!isModule(path)) throw new UsageError(`"${path}" is no module, and a worker needs no other file`);
      // So that one which cannot be loaded shows now, and not in a run.
      await (await import("../../lanes/module/import-workflow.ts")).importWorkflow(path);
    }
    const [where] = args.flags.get(journal.name) ?? [];
    const { startWorker } = await import("../../temporal/index.ts");
    const started = await startWorker({
      ...connectionOptions(args),
      slots: count === undefined ? undefined : Number(count),
      modules: modules.map((path) => pathToFileURL(path)),
      journal: where === undefined ? where : (await import("../../journal/index.ts")).openJournal(where),
      version: args.flags.get(version.name)?.[0],
      print: (text) => terminal.err(text),
    });
    if (signal.aborted) return started.stop();
    signal.addEventListener("abort", () => void started.stop().catch(() => {}));
    const queue = `the task queue "${started.taskQueue}" in the namespace "${started.namespace}"`;
    terminal.err(printable(`dalsegno: polling ${queue} at ${started.address}`));
    terminal.err(`, with ${counted(started.slots, "slot")}\n`);
    await started.stopped;
  },
};
