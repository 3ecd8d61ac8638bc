import { basename } from "node:path";
import { UsageError } from "../command.ts";
import type { OptionFlag } from "./option-flag.ts";

export const journal: OptionFlag = {
  name: "journal",
  value: "WHERE",
  help: "Keep finished calls and answers in this SQLite file or at this postgres:// URL",
  async apply(options, [where = ""], { operand }) {
    const { openJournal } = await import("../../journal/index.ts");
    return { ...options, journal: openJournal(where), job: basename(operand) };
  },
};

export const job: OptionFlag = {
  name: "job",
  value: "NAME",
  help: "The job's name in the journal: by default the workflow file's name",
  apply(options, [name], { flags }) {
    if (!flags.has(journal.name)) throw new UsageError("--job needs --journal WHERE");
    return { ...options, job: name };
  },
};

export const budget: OptionFlag = {
  name: "budget",
  value: "COST",
  help: "Start no call once the job has cost this much, over all its runs",
  apply(options, [text = ""]) {
    if (!/^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text))
      throw new UsageError(`--budget takes a number, 0 or more, such as 25 or 0.5, not "${text}"`);
    return { ...options, budget: Number(text) };
  },
};
