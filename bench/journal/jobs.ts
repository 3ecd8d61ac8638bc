// Listing jobs and answering a question cost as much, for each row, among 10,000 as among 100.
import { rejects } from "node:assert";
import { join } from "node:path";
import { type Journal, openJournal } from "../../dist/lib/journal/index.js";
import { range } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import { type Contender, race } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { withFolders } from "../store/on-disk.ts";

const FEW = 100;
const ANSWERS = 5;

/** A journal of `count` jobs, one of which has `count` open questions. */
async function filled(journal: Journal, count: number): Promise<Record<"list" | "answer", Contender>> {
  const asking = range(count).each(({ n }, { ask }) => ask({ ok: "boolean" }, { about: { n } }), {
    concurrency: 16,
  });
  await rejects(asking.run({ journal, job: "asking" }), { name: "WaitingError" });
  for (let job = 1; job < count; job++) await range(1).run({ journal, job: `job ${job}` });
  const tokens = (await journal.questions()).map(({ token }) => token).toSorted();
  const name = `among ${formatNumber(count)}`;
  return {
    list: {
      name,
      per: count,
      expected: count,
      run: () =>
        journal.jobs().then(
          ({ length }) =>
            () =>
              length,
        ),
    },
    answer: {
      name,
      per: ANSWERS,
      expected: 0,
      async run() {
        for (const token of tokens.splice(0, ANSWERS)) await journal.answer(token, { ok: true });
        return async () => (await journal.jobs({ job: "asking" }))[0]!.questions - tokens.length;
      },
    },
  };
}

export const measure: Benchmark = ({ quick }) =>
  withFolders(async (newFolder) => {
    const journals = [1, 2].map(() => openJournal(join(newFolder(), "jobs.db")));
    const [many, few] = [await filled(journals[0]!, quick ? 500 : 10_000), await filled(journals[1]!, FEW)];
    const figures = await race(
      { listMany: many.list, listFew: few.list, answerMany: many.answer, answerFew: few.answer },
      { rounds: quick ? 2 : 9, unit: "µs" },
    );
    await Promise.all(journals.map((journal) => journal.close()));
    const target = { within: 3 };
    return [
      { work: "Listing jobs, for each", subject: figures.listMany, baseline: figures.listFew, target },
      { work: "Answering a question", subject: figures.answerMany, baseline: figures.answerFew, target },
    ];
  });
