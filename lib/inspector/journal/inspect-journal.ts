import * as v from "valibot";
import type { Job, Journal } from "../../journal/index.ts";
import { blank } from "../../validation/blank.ts";
import { serve, type Served } from "../server/serve.ts";
import { describeQuestion } from "../trace/describe-event.ts";
import { clipError } from "../trace/describe-value.ts";
import { answerOf } from "../typed-value.ts";
import { announceOnStandardError, checkPort, type ViewerOptions } from "../viewer-options.ts";
import { journalCommand, journalQuery, type JobView, type JournalView } from "./protocol.ts";

const most = { jobs: 100, questions: 50 };

interface Options extends Omit<ViewerOptions, "historyMegabytes"> {
  /** What the page calls the journal. */
  readonly title?: string | undefined;
}

/** Serves a page that shows a journal's jobs as they go, and takes answers to its questions. */
export async function inspectJournal(journal: Journal, options: Options = {}): Promise<Served> {
  const { port, title = "journal", announce = announceOnStandardError } = options;

  async function view(query: unknown): Promise<JournalView> {
    const find = v.parse(journalQuery, query).find.toLowerCase();
    const isFound = ({ job = "" }: { job?: string }): boolean => job.toLowerCase().includes(find);
    const jobs = (await journal.jobs()).filter(isFound);
    const questions = (await journal.questions()).filter(isFound);
    return {
      title: blank(title),
      jobs: jobs
        .toReversed()
        .toSorted((a, b) => rankOf(b) - rankOf(a))
        .slice(0, most.jobs)
        .map(describeJob),
      jobCount: jobs.length,
      questions: questions
        .slice(0, most.questions)
        .map((each) => ({ ...describeQuestion(each), job: each.job })),
      unanswered: questions.length,
    };
  }

  async function command(given: unknown): Promise<void> {
    const wanted = v.parse(journalCommand, given);
    if (wanted.type === "cancel") return journal.cancel(wanted.job);
    const question = (await journal.questions()).find(({ token }) => token === wanted.token);
    await journal.answer(wanted.token, answerOf(question, wanted.fields));
  }

  // A journal that cannot be read is refused here, and not on the page.
  await journal.jobs({ status: "running" });
  const served = await serve({ page: "journal", view, command }, checkPort(port));
  announce(served.url);
  return served;
}

/** Running and waiting rank alike, so that a job does not jump about as it is answered. */
function rankOf({ status }: Job): number {
  return Number(status !== "completed" && status !== "cancelled");
}

function describeJob({ startedAt, endedAt, error, ...job }: Job): JobView {
  return {
    ...job,
    startedAt: startedAt?.getTime(),
    endedAt: endedAt?.getTime(),
    error: error && clipError(error),
  };
}
