// The operators of generated workflows that are not built in, and the answers to their questions.
import * as v from "valibot";
import { defineOperator, type Question, tableOf } from "../../lib/index.ts";
import { never } from "../../lib/testing/never.ts";
import { manners, type Row } from "./program.ts";

const changed = (value: unknown, by: number, id: string) =>
  ((Number(value) * 7 + by) % 89) * 100 + Number(id.slice(1));
const rowsOf = (batch: Parameters<typeof tableOf>[0][number]) => [...tableOf([batch])] as unknown as Row[];

const flaky = defineOperator({
  type: "flaky",
  properties: {
    n: v.number(),
    manner: v.picklist(manners),
    reach: v.array(v.string()),
    variable: v.optional(v.string()),
  },
  async open({ n, manner, reach, variable }, context) {
    const { id, attempt, inLoop } = context;
    const variables = await context.variables();
    const valueOf = (name: string) =>
      Number(name.startsWith("key") ? (variables.key as Row).k : variables[name]);
    const sum = reach.reduce((total, name, at) => total + (at + 1) * valueOf(name), n);
    const fails = attempt <= [0, 0, 1, 2, 3][sum % 5]!;
    const fail = (...when: (typeof manner)[]) => {
      const hints = manner === "for good" ? { retryable: false } : n % 3 === 0 && { retryAfter: 2 };
      if (fails && when.includes(manner)) throw Object.assign(new Error("a planned failure"), hints);
    };
    const change = () => (variable ? { [variable]: changed(variables[variable], attempt, id) } : {});
    fail("at once");
    return {
      batch: (batch) => rowsOf(batch).map(({ k, v }) => ({ k, v: v + attempt })),
      finish() {
        fail("after rows", "for good", ...(inLoop ? [] : (["after state"] as const)));
        return fails && manner === "hangs" ? never() : undefined;
      },
      ...(manner === "after state" ? { stateAfter: () => (fail(manner), change()) } : { state: change }),
    };
  },
});

export const customOperators = [
  defineOperator({
    type: "split",
    properties: { later: v.boolean() },
    open: ({ later }) => ({
      batch(batch) {
        const rows = Array.from({ length: batch.numRows }, (_, at) => batch.slice(at, at + 1));
        return later ? oneByOne(rows) : rows;
      },
    }),
  }),
  defineOperator({
    type: "change",
    properties: { variable: v.string() },
    open: ({ variable }, { id }) => ({
      state: (variables) => ({ [variable]: changed(variables[variable], 1, id) }),
      batch: (batch) => batch,
    }),
  }),
  defineOperator({
    type: "score",
    properties: { variable: v.string() },
    open({ variable }, { id }) {
      let total = 0;
      return {
        batch(batch) {
          for (const row of rowsOf(batch)) total += row.v;
          return batch;
        },
        stateAfter: (variables) => ({ [variable]: changed(variables[variable], total, id) }),
      };
    },
  }),
  flaky,
  defineOperator({
    type: "numbered",
    open: () => ({
      batch: (batch) =>
        [...tableOf([batch])].map(({ k, v, failed_iteration: i }) => ({
          k: k ?? 0,
          v: (Number(v ?? 0) + Number(i)) % 1009,
        })),
    }),
  }),
  defineOperator({
    type: "accumulate",
    reusesOutputStorageOnReExecution: true,
    open: () => ({ batch: (batch) => batch }),
  }),
];

async function* oneByOne<T>(items: T[]) {
  yield* items;
}

export function answerTo({ iterations, rows }: Question) {
  const place = iterations.reduce((total, { iteration }, at) => total + (at + 2) * iteration, 0);
  return { add: ([...rows] as unknown as Row[]).reduce((total, row) => total + row.v, place) % 11 };
}
