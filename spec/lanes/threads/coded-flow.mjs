// A flow with each kind of code, for threads to import.
import { isMainThread } from "node:worker_threads";
import { defineOperator, quota, range, step } from "dalsegno";

const words = process.argv.slice(2).join();

const twice = step("twice", async (n) => ({ doubled: 2 * n, isMainThread, words }), {
  quota: quota({ concurrency: 1 }),
  cost: () => 1,
});

const first = defineOperator({ type: "first", open: () => ({ batch: (rows) => rows.slice(0, 1) }) });

export const flowTimes = (factor) =>
  range(6).loop({
    id: "rows",
    each: { rows: 1 },
    concurrency: 3,
    body: (one) =>
      one
        .map({ scaled: ({ row }) => factor(row.n) })
        .pipe(first)
        .map({ offset: "offset" }, { language: "javascript" })
        .each(async ({ n }, { call, ask }) => ({
          ...(await call(twice, n)),
          ...(n === 4 ? await ask({ ok: "boolean" }, { about: { n } }) : { ok: true }),
        })),
  });

export default flowTimes((n) => n * 10);
