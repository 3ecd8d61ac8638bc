// Writes a program out as plain JSON. The arithmetic reads the same in Python and in JavaScript.
import * as v from "valibot";
import { defineOperator, type Workflow, type WorkflowOperator } from "../../lib/index.ts";
import type { Loop, Operation, Program, Step } from "./program.ts";

type Language = "javascript" | "python";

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
      state: (variables) => ({
        [variable]: ((Number(variables[variable]) * 7 + 1) % 89) * 100 + Number(id.slice(1)),
      }),
      batch: (batch) => batch,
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

export function workflowOf({ steps, outputs }: Program, language: Language = "javascript"): Workflow {
  const operators: Record<string, WorkflowOperator> = {};
  const add = (step: Step): void => {
    if (step.kind === "source") operators[step.id] = { type: "values", rows: step.rows };
    else Object.assign(operators, step.kind === "loop" ? ends(step, language) : operatorsOf(step, language));
    if (step.kind === "loop") step.body.forEach(add);
  };
  steps.forEach(add);
  return { language, operators, outputs };
}

const sum = (reach: string[]) => reach.map((name, at) => `${at + 1} * ${name}`).join(" + ") || "0";

function operatorsOf(step: Operation, language: Language): Workflow["operators"] {
  const { kind, id, inputs, n, variable } = step;
  const [input, other] = inputs;
  const variables = sum(step.reach);
  const workers = step.workers > 1 && { workers: step.workers };
  switch (kind) {
    case "map":
      return {
        [id]: { type: kind, input, columns: { v: `(row.v * 3 + ${n} + ${variables}) % 1009` }, ...workers },
      };
    case "filter":
      return { [id]: { type: kind, input, where: `(row.v + ${n} + ${variables}) % 3 > 0`, ...workers } };
    case "union":
      return { [id]: { type: kind, input: inputs } };
    case "script": {
      const code =
        language === "python"
          ? `output = [{"k": r["k"], "v": (r["v"] + len(side) + ${variables}) % 1009} for r in table.to_dict("records")]`
          : `output = [...table].map((r) => ({ k: r.k, v: (r.v + side.numRows + ${variables}) % 1009 }))`;
      return { [id]: { type: kind, input, tables: { side: other }, code } };
    }
    case "join":
      return {
        [`${id}.join`]: { type: kind, left: input, right: other, on: "k" },
        [`${id}.sum`]: { type: "map", input: `${id}.join`, columns: { v: "(row.v + row.v_right) % 1009" } },
        [id]: { type: "select", input: `${id}.sum`, columns: ["k", "v"] },
      };
    case "split":
      return { [id]: { type: kind, input, later: n % 2 === 1 } };
    case "change":
      return { [id]: { type: kind, input, variable } };
    case "accumulate":
      return { [id]: { type: kind, input } };
  }
}

function ends(loop: Loop, language: Language): Workflow["operators"] {
  const { form, n, variable, concurrency, collect } = loop;
  const python = language === "python";
  const each = { chunks: { rows: n }, groups: { group: ["k"] }, times: { times: n } }[form as string];
  const output = {
    row: python ? "table.iloc[i]" : "table.get(i)",
    whole: "table",
    gaps: python ? "table if i % 2 == 1 else None" : "i % 2 == 1 ? table : []",
    feedback: "t",
  }[form as string];
  const initialization = [`${variable} = (${sum(loop.reach)}) % 97`, `a = ${n}`];
  const update = [`a = (a * 2 + ${variable} + i) % 97`];
  let condition = "i < 2";
  if (!each) {
    initialization.push("i = 0");
    update.push("i += 1");
    condition = `i < ${n}`;
  }
  if (form === "row") condition += python ? " and i < len(table)" : " && i < table.numRows";
  if (form === "feedback") {
    initialization.push("t = table");
    update.push("t = result");
  }
  return {
    [loop.id]: {
      type: "loopStart",
      input: loop.input,
      ...(each ? { each } : { output }),
      ...(variable && { initialization: initialization.join("; ") }),
      ...(concurrency > 1 && { concurrency }),
    },
    [loop.end]: {
      type: "loopEnd",
      input: loop.endInputs,
      collect,
      ...(variable && { update: update.join("; "), condition }),
      ...(form === "feedback" && { resultAs: "result" }),
    },
  };
}
