import { type Command, UsageError } from "../command.ts";
import { connectionFlags, connectionOptions, temporal } from "../flags/temporal.ts";
import { counted } from "../format/counted.ts";
import { printable } from "../format/printable.ts";
import { terminal } from "../terminal.ts";

const slots = { name: "slots", value: "N", help: "Run this many activities at once: one a core by default" };

export const worker: Command = {
  name: "worker",
  help: "Take runs from a Temporal task queue until Ctrl-C",
  flags: [temporal, slots, ...connectionFlags],

  async execute(args, signal) {
    const [count] = args.flags.get(slots.name) ?? [];
    if (count !== undefined && !/^[1-9]\d*$/.test(count))
      throw new UsageError(`--slots takes a whole number, 1 or more, not "${count}"`);
    const { startWorker } = await import("../../temporal/index.ts");
    const started = await startWorker({
      ...connectionOptions(args),
      slots: count === undefined ? undefined : Number(count),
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
