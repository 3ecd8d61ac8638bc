import { range, step, type Value, values } from "dalsegno";
import { is, rowOf } from "./is.ts";

const tickets = values([{ text: "a", n: 1 }]);
const chat = step("chat", async ({ prompt }: { prompt: string }) => ({ label: prompt }));
const now = step("now", () => 1);

const labelled = tickets.each(
  async (ticket, { call, ask }) => {
    const { label } = await call(chat, { prompt: ticket.text });
    const answer = await ask(
      { ok: "boolean", note: "json" },
      { about: ticket, otherwise: { ok: false, note: null } },
    );
    // @ts-expect-error: not the step's argument
    await call(chat, { promt: "" });
    // @ts-expect-error: the step has an argument
    await call(chat);
    // @ts-expect-error: not an answer to these columns
    await ask({ ok: "boolean" }, { otherwise: { ok: 1 } });
    return { n: label, at: await call(now), ...answer };
  },
  { onError: "skip", retry: 2, iterationColumn: "row" },
);
is<{ text: string; n: string; at: number; ok: boolean; note: Value; row: number }>()(rowOf(labelled));
labelled.failures().filter(({ row }) => is<number>()(row.n) > row.failed_iteration);
is<{ text: string; n: number }>()(rowOf(tickets.each(() => {})));
// @ts-expect-error: nothing is skipped
tickets.each(() => ({})).failures();
// @ts-expect-error: a number is no columns
tickets.each(({ n }) => n);

is<{ n: number; at: number }>()(rowOf(range(1).map({ at: (_, { call }) => call(now) })));
range(1).loop({
  initialization: async (_, { call }) => ({ signal: await call(now) }),
  body: (one) =>
    one.filter(({ signal, attempt }, context) => [
      is<number>()(signal),
      is<number>()(attempt),
      is<AbortSignal>()(context.signal),
    ]),
  condition: async ({ signal }, { call }) => (await call(now)) > signal,
});
