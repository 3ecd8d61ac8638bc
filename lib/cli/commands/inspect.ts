import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import type { Command } from "../command.ts";
import { port, readPort } from "../flags/inspect.ts";
import { stayUp } from "../stay-up.ts";
import { terminal } from "../terminal.ts";
import { useJournal } from "../use-journal.ts";

export const inspect: Command = {
  name: "inspect",
  operand: "TRACE|JOURNAL",
  help: "Replay a run that --trace recorded, or show a journal's jobs and questions",
  flags: [port],

  async execute({ operand, flags }, signal) {
    const { inspectJournal, replay } = await import("../../inspector/index.ts");
    const options = { port: readPort(flags.get(port.name)), announce() {} };
    if (await isJournal(operand)) {
      return useJournal(operand, async (journal) => {
        const page = await inspectJournal(journal, { ...options, title: operand });
        terminal.err(`Inspector: ${page.url}\n`);
        await stayUp(page, signal);
      });
    }
    const served = await replay(operand, { ...options, signal });
    if (served.truncated)
      terminal.warn(`the trace stops after ${served.messages} messages, before the end of its run`);
    terminal.err(`Inspector: ${served.url}\n`);
    await stayUp(served, signal);
  },
};

const SQLITE = "SQLite format 3";

/** What cannot be read is left for `replay` to refuse. */
async function isJournal(where: string): Promise<boolean> {
  if (where.includes("://")) return true;
  const start = await text(createReadStream(where, { end: SQLITE.length - 1 })).catch(() => "");
  return start === SQLITE;
}
