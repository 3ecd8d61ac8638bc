// Writes a program out as plain JSON. The arithmetic reads the same in Python and in JavaScript.
import type { Workflow, WorkflowOperator } from "../../lib/index.ts";
import { type Loop, type Operation, partsOf, type Program, RATE, type Step } from "./program.ts";

type Language = "javascript" | "python";

export function workflowOf({ steps, outputs }: Program, language: Language = "javascript"): Workflow {
  const operators: Record<string, WorkflowOperator> = {};
  const add = (step: Step): void => {
    if (step.kind === "source") operators[step.id] = { type: "values", rows: step.rows };
    else if (step.kind === "loop") {
      Object.assign(operators, ends(step, language));
      step.body.forEach(add);
    } else {
      Object.assign(operators, operatorsOf(step, language));
      operators[step.id] = { ...operators[step.id]!, ...policyOf(step) };
    }
  };
  steps.forEach(add);
  return { language, operators, outputs };
}

const sum = (reach: string[]) => reach.map((name, at) => `${at + 1} * ${name}`).join(" + ") || "0";

function policyOf({ kind, n, attempts, manner, guarded, limited }: Operation) {
  const delay = [0, 1, 5][n % 3];
  return {
    ...(kind === "flaky" && attempts > 1 && { retry: { attempts, delay } }),
    ...(kind === "flaky" && manner === "hangs" && { timeout: 4 }),
    ...(guarded && { retry: { attempts: 200, delay, factor: 1 }, timeout: 4 }),
    ...(limited && { rate: RATE }),
  };
}

function operatorsOf(step: Operation, language: Language): Workflow["operators"] {
  const { kind, id, inputs, n, variable } = step;
  const [input, other] = inputs;
  const variables = sum(step.reach);
  const workers = step.workers > 1 && { workers: step.workers };
  const adding = (first: WorkflowOperator, column: string) => {
    const [one, two] = partsOf(step) as [string, string];
    return {
      [one]: first,
      [two]: { type: "map", input: one, columns: { v: `(row.v + row.${column}) % 1009` } },
      [id]: { type: "select", input: two, columns: ["k", "v"] },
    };
  };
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
      return adding({ type: kind, left: input, right: other, on: "k" }, "v_right");
    case "ask":
      return adding({ type: kind, input, columns: { add: "integer" } }, "add");
    case "failures":
      return {
        [`${id}.failures`]: { type: kind, input },
        [id]: { type: "numbered", input: `${id}.failures` },
      };
    case "flaky":
      return { [id]: { type: kind, input, n, manner: step.manner, reach: step.reach, variable } };
    case "split":
      return { [id]: { type: kind, input, later: n % 2 === 1 } };
    case "change":
    case "score":
      return { [id]: { type: kind, input, variable } };
    case "accumulate":
      return { [id]: { type: kind, input } };
  }
}

function ends(loop: Loop, language: Language): Workflow["operators"] {
  const { form, n, variable, concurrency, collect, maxFailures, failsIn } = loop;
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
  if (failsIn !== undefined) {
    update.unshift(
      python
        ? `assert i != ${failsIn}, "a planned failure"`
        : `if (i == ${failsIn}) throw new Error("a planned failure")`,
    );
  }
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
      ...(loop.skips && { onError: "skip", maxFailures }),
      ...(variable && { update: update.join("; "), condition }),
      ...(form === "feedback" && { resultAs: "result" }),
    },
  };
}
