import type { Command } from "../command.ts";
import { port, readPort } from "../flags/inspect.ts";
import { stayUp } from "../stay-up.ts";
import { terminal } from "../terminal.ts";

export const inspect: Command = {
  name: "inspect",
  operand: "TRACE",
  help: "Replay a run that --trace recorded",
  flags: [port],

  async execute({ operand, flags }, signal) {
    const { replay } = await import("../../inspector/replay.ts");
    const served = await replay(operand, { port: readPort(flags.get(port.name)), signal, announce() {} });
    if (served.truncated)
      terminal.warn(`the trace stops after ${served.messages} messages, before the end of its run`);
    terminal.err(`Inspector: ${served.url}\n`);
    await stayUp(served, signal);
  },
};
