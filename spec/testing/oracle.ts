// What a program means, in plain `for` loops over arrays. It imports nothing of the runtime.
import type { Loop, Operation, Program, Row, Step } from "./program.ts";

type Variables = Record<string, unknown>;
/** By loop and variable: a new value, and the operators whose changes it follows from. */
type Changes = Map<string, { loop: string; name: string; value: number; by: string[] }>;
type Results = Map<string, { rows: Row[]; changes: Changes }>;

/** The iteration that a block runs in. Without variables, the block is in a loop of no iterations. */
interface Place {
  loop: string | undefined;
  variables: Variables | undefined;
}

export interface Expected {
  outputs: Record<string, Row[]>;
  loops: Record<string, { iterations: number; variables: Variables }>;
  operators: Record<string, { runs: number }>;
}

class Stop extends Error {}

/** Gives "conflict" if two branches change one variable, and "too big" past `budget` runs of operators. */
export function interpret(program: Program, budget: number): Expected | "conflict" | "too big" {
  const operators: Expected["operators"] = {};
  const loops: Expected["loops"] = {};
  const latest = new Map<string, Row[]>();

  function count(id: string, runs: number): void {
    (operators[id] ??= { runs: 0 }).runs += runs;
    if ((budget -= 1) < 0) throw new Stop("too big");
  }

  function block(steps: Step[], results: Results, place: Place): void {
    for (const step of steps) {
      if (step.kind === "loop") loop(step, results, place);
      else if (step.kind === "source") {
        count(step.id, 1);
        keep(step.id, step.rows);
        results.set(step.id, { rows: step.rows, changes: new Map() });
      } else operation(step, results, place);
    }
  }

  function keep(id: string, rows: Row[]): void {
    if (rows.length > 60) throw new Stop("too big");
    latest.set(id, rows);
  }

  function operation(step: Operation, results: Results, place: Place): void {
    const { id, kind } = step;
    const inputs = step.inputs.map((input) => results.get(input)!);
    const changes = merge(inputs);
    const variables = place.variables && { ...place.variables, ...changed(changes, place.loop) };
    for (const each of kind === "join" ? [`${id}.join`, `${id}.sum`, id] : [id])
      count(each, variables ? 1 : 0);
    let rows: Row[] = [];
    if (variables) {
      rows = compute(step, inputs[0]!.rows, inputs[1]?.rows ?? [], sum(step.reach, variables));
      if (kind === "accumulate") rows = [...(latest.get(id) ?? []), ...rows];
      keep(id, rows);
    }
    if (variables && kind === "change") {
      const name = step.variable;
      const key = `${place.loop} ${name}`;
      const value = ((Number(variables[name]) * 7 + 1) % 89) * 100 + Number(id.slice(1));
      const by = [...(changes.get(key)?.by ?? []), id];
      if (value !== variables[name]) changes.set(key, { loop: place.loop!, name, value, by });
    }
    results.set(id, { rows, changes });
  }

  function loop(step: Loop, results: Results, place: Place): void {
    const { id, end, form, n, variable } = step;
    const { rows: table, changes: entering } = results.get(step.input)!;
    const around = place.variables && { ...place.variables, ...changed(entering, place.loop) };
    const keys = [...new Set(table.map(({ k }) => k))];
    const parts = { chunks: Math.ceil(table.length / n), groups: keys.length, times: n }[form as string];
    const report = (loops[id] ??= { iterations: 0, variables: {} });
    const own: Variables = {};
    const number = (i: number) =>
      Object.assign(own, { i }, form === "groups" && i < keys.length && { key: { k: keys[i] } });

    function runBody(rows: Row[], variables: Variables | undefined) {
      const inside = new Map(results).set(id, { rows, changes: entering });
      block(step.body, inside, { loop: id, variables });
      const inputs = step.endInputs.map((input) => inside.get(input)!);
      count(end, variables ? 1 : 0);
      return { rows: inputs.flatMap((input) => input.rows), changes: merge(inputs) };
    }

    if (around) {
      if (parts !== undefined) number(0);
      if (variable)
        Object.assign(own, { [variable]: sum(step.reach, { ...around, ...own }) % 97, a: n, i: 0 });
      if (form === "feedback") own.t = table;
      report.variables = own;
    }

    let kept: Row[] = [];
    let leaving: Changes = new Map();
    if (!around || table.length === 0 || parts === 0) {
      count(id, around ? 1 : 0);
      leaving = runBody([], undefined).changes;
    } else {
      for (let i = 0, again = true; again; i++) {
        if (parts !== undefined) number(i);
        const given = {
          row: table.slice(i, i + 1),
          whole: table,
          gaps: i % 2 === 1 ? table : [],
          feedback: own.t as Row[],
          chunks: table.slice(i * n, (i + 1) * n),
          groups: table.filter(({ k }) => k === keys[i]),
          times: table,
        }[form];
        count(id, 1);
        keep(id, given);
        report.iterations += 1;
        const { rows, changes } = runBody(given, { ...around, ...own });
        kept = step.collect === "all" ? [...kept, ...rows] : rows;
        leaving = changes;
        Object.assign(own, changed(changes, id));
        if (variable) own.a = (Number(own.a) * 2 + Number(own[variable]) + i) % 97;
        if (form === "feedback") own.t = rows;
        if (parts === undefined) own.i = i + 1;
        if (parts !== undefined) again = i + 1 < parts && (!variable || i < 2);
        else again = i + 1 < n && (form !== "row" || i + 1 < table.length);
      }
    }
    // A Loop End starts empty in each outer iteration, whether or not its loop then runs.
    keep(end, kept);
    results.set(end, {
      rows: kept,
      changes: new Map([...leaving].filter(([, change]) => change.loop !== id)),
    });
  }

  try {
    block(program.steps, new Map(), { loop: undefined, variables: {} });
  } catch (error) {
    if (error instanceof Stop) return error.message as "conflict" | "too big";
    throw error;
  }
  return {
    outputs: Object.fromEntries(program.outputs.map((id) => [id, latest.get(id) ?? []])),
    loops,
    operators,
  };
}

function compute({ kind, n }: Operation, first: Row[], second: Row[], variables: number): Row[] {
  switch (kind) {
    case "map":
      return first.map(({ k, v }) => ({ k, v: (v * 3 + n + variables) % 1009 }));
    case "filter":
      return first.filter(({ v }) => (v + n + variables) % 3 > 0);
    case "union":
      return [...first, ...second];
    case "script":
      return first.map(({ k, v }) => ({ k, v: (v + second.length + variables) % 1009 }));
    case "join":
      return first.flatMap(({ k, v }) =>
        second.filter((row) => row.k === k).map((row) => ({ k, v: (v + row.v) % 1009 })),
      );
    default:
      return first;
  }
}

/** Each variable with a weight of its own, so that one taken for another shows. */
function sum(reach: string[], variables: Variables): number {
  const valueOf = (name: string) =>
    Number(name.startsWith("key") ? (variables.key as Row).k : variables[name]);
  return reach.reduce((total, name, at) => total + (at + 1) * valueOf(name), 0);
}

function changed(changes: Changes, loop: string | undefined): Variables {
  return Object.fromEntries(
    [...changes.values()].filter((each) => each.loop === loop).map((each) => [each.name, each.value]),
  );
}

function merge(inputs: { changes: Changes }[]): Changes {
  const merged: Changes = new Map();
  for (const [key, change] of inputs.flatMap(({ changes }) => [...changes])) {
    const known = merged.get(key);
    if (!known || change.by.includes(known.by.at(-1)!)) merged.set(key, change);
    else if (!known.by.includes(change.by.at(-1)!)) throw new Stop("conflict");
  }
  return merged;
}
