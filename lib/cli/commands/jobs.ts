// The commands on a journal's jobs. Each is one of its methods.
import type { Journal, JobStatus } from "../../journal/index.ts";
import { type Command, type Flag, UsageError } from "../command.ts";
import { json } from "../flags/json.ts";
import { answerIn } from "../flags/values.ts";
import { counted } from "../format/counted.ts";
import { printable } from "../format/printable.ts";
import { terminal } from "../terminal.ts";
import { useJournal } from "../use-journal.ts";

const quote = JSON.stringify;

const status: Flag = {
  name: "status",
  value: "STATUS",
  choices: ["running", "waiting", "completed", "failed", "cancelled", "interrupted"] satisfies JobStatus[],
  help: "Only those that are running, waiting, completed, failed, cancelled or interrupted",
};
const step: Flag = { name: "step", value: "NAME", help: "Only the calls of this step" };
const from: Flag = {
  name: "from",
  value: "N",
  help: "Only from this iteration of the outermost loop on, counted from 0",
};

const jobs: Command = {
  name: "jobs",
  operand: "JOURNAL",
  help: "List a journal's jobs",
  flags: [status, json],

  async execute({ operand, flags }) {
    const [wanted] = (flags.get(status.name) ?? []) as JobStatus[];
    const found = await useJournal(operand, (journal) => journal.jobs({ status: wanted }));
    const { jobsAsJson, jobsAsText } = await import("../format/format-jobs.ts");
    terminal.out(flags.has(json.name) ? jobsAsJson(found) : await jobsAsText(found));
  },
};

const questions: Command = {
  name: "questions",
  operand: "JOURNAL [JOB]",
  help: "List the open questions",
  flags: [json],

  async execute({ operand, more: [job], flags }) {
    const open = await useJournal(operand, (journal) => journal.questions(job));
    const { questionsAsJson, questionsAsText } = await import("../format/format-questions.ts");
    if (open.length === 0 && !flags.has(json.name)) return void terminal.out("0 questions\n");
    for (const piece of flags.has(json.name) ? questionsAsJson(open) : questionsAsText(open, operand))
      if (!terminal.out(piece)) return;
  },
};

/** `change` gives what to tell people, and what to print under `--json`. */
function changing(
  command: Omit<Command, "execute">,
  change: (
    journal: Journal,
    words: readonly string[],
    valueOf: (flag: Flag) => string | undefined,
  ) => Promise<[string, object]>,
): Command {
  return {
    ...command,
    flags: [...command.flags, json],
    async execute({ operand, more, flags }) {
      const [text, data] = await useJournal(operand, (journal) =>
        change(journal, more, ({ name }) => flags.get(name)?.[0]),
      );
      terminal.out(`${flags.has(json.name) ? quote(data) : printable(text)}\n`);
    },
  };
}

const answer = changing(
  { name: "answer", operand: "JOURNAL TOKEN JSON", help: "Answer an open question", flags: [] },
  async (journal, [token = "", text = ""]) => {
    await journal.answer(token, answerIn(text, `An answer needs JSON, as in '{"approved":true}'`));
    return [`answered ${token}`, { token }];
  },
);

const cancel = changing(
  { name: "cancel", operand: "JOURNAL JOB", help: "End a job, wherever it runs", flags: [] },
  async (journal, [job = ""]) => {
    await journal.cancel(job);
    return [`cancelled ${quote(job)}`, { job }];
  },
);

const forget = changing(
  {
    name: "forget",
    operand: "JOURNAL JOB",
    help: "Drop a job's results and answers, so that its next run makes them again",
    flags: [step, from],
  },
  async (journal, [job = ""], valueOf) => {
    const first = valueOf(from);
    if (first !== undefined && !/^\d+$/.test(first))
      throw new UsageError(`--from takes a whole number, 0 or more, not "${first}"`);
    const dropped = await journal.forget(job, {
      step: valueOf(step),
      from: first === undefined ? undefined : Number(first),
    });
    const counts = `${counted(dropped.calls, "call")} and ${counted(dropped.questions, "question")}`;
    return [`forgot ${counts} of ${quote(job)}`, { job, ...dropped }];
  },
);

const fork = changing(
  {
    name: "fork",
    operand: "JOURNAL JOB NEW-JOB",
    help: "Make a new job with the same results and answers",
    flags: [],
  },
  async (journal, [from = "", job = ""]) => {
    await journal.fork(from, job);
    return [`forked ${quote(from)} as ${quote(job)}`, { job }];
  },
);

const remove = changing(
  { name: "remove", operand: "JOURNAL JOB", help: "Delete a job and all that is kept of it", flags: [] },
  async (journal, [job = ""]) => {
    await journal.remove(job);
    return [`removed ${quote(job)}`, { job }];
  },
);

export const jobCommands: readonly Command[] = [jobs, questions, answer, cancel, forget, fork, remove];
