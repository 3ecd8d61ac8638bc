// What a program means, in plain `for` loops over arrays. It imports nothing of the runtime.
import {
  allSteps,
  type Loop,
  type Operation,
  partsOf,
  type Program,
  type Row,
  type Step,
} from "./program.ts";

type Variables = Record<string, unknown>;
/** By loop and variable: a new value, and the operators whose changes it follows from. */
type Changes = Map<string, { loop: string; name: string; value: number; by: string[] }>;
type Results = Map<string, { rows: Row[]; changes: Changes }>;

/** The iteration that a block runs in. Without variables, the block is in a loop of no iterations. */
interface Place {
  loop: string | undefined;
  variables: Variables | undefined;
  /** The iteration of each loop around it, outermost first. */
  path: number[];
}

interface Failure {
  iteration: number;
  operator: string;
  attempts: number;
}

export interface Expected {
  outputs: Record<string, Row[]>;
  loops: Record<string, { iterations: number; variables: Variables; failures?: Failure[] }>;
  operators: Record<string, { runs: number }>;
}

type Ending = "conflict" | "failure" | "too big";

class Stop extends Error {}

/** What a loop around it may skip. */
class Failed extends Error {
  constructor(
    readonly operator: string,
    readonly attempts: number,
  ) {
    super("failure");
  }
}

/**
 * Gives "conflict" if two branches change one variable, "failure" if one is not skipped, and "too big" past
 * `budget` runs of operators. What has run when a failure comes depends on `order`, that of the operators' ids.
 * A step whose question is not answered has no result, and nor has any that needs it.
 */
export function interpret(
  program: Program,
  budget: number,
  order?: string[],
  isAnswered = (_question: string) => true,
): Expected | Ending {
  const operators: Expected["operators"] = {};
  const loops: Expected["loops"] = {};
  let latest = new Map<string, Row[]>();
  /** By Loop End: the rows that its last entry skipped, each with its iteration added. */
  const skipped = new Map<string, Row[]>();
  const position = (id: string) => order?.indexOf(id) ?? 0;

  for (const step of allSteps(program.steps)) {
    const ids =
      step.kind === "loop" ? [step.id, step.end] : step.kind === "source" ? [step.id] : partsOf(step);
    for (const id of ids) operators[id] = { runs: 0 };
    if (step.kind === "loop")
      loops[step.id] = { iterations: 0, variables: {}, ...(step.skips && { failures: [] }) };
  }

  function count(id: string, runs: number): void {
    operators[id]!.runs += runs;
    if ((budget -= 1) < 0) throw new Stop("too big");
  }

  function block(steps: Step[], results: Results, place: Place): void {
    const units = steps.flatMap((step) =>
      step.kind === "loop" || step.kind === "source"
        ? [{ step, id: step.id }]
        : partsOf(step).map((id) => ({ step: step as Step, id })),
    );
    for (const { step, id } of units.toSorted((a, b) => position(a.id) - position(b.id))) {
      if (!inputsOf(step).every((input) => results.has(input))) continue;
      if (step.kind === "loop") loop(step, results, place);
      else if (step.kind === "source") {
        count(id, 1);
        keep(id, step.rows);
        results.set(id, { rows: step.rows, changes: new Map() });
      } else {
        count(id, place.variables ? 1 : 0);
        if (id === step.id) operation(step, results, place);
      }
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
    if (!variables) return void results.set(id, { rows: [], changes });

    let rows = compute(step, inputs[0]!.rows, inputs[1]?.rows ?? [], sum(step.reach, variables));
    const total = rows.reduce((all, { v }) => all + v, 0);
    const attempt = kind === "flaky" ? attemptThatWorks(step, sum(step.reach, variables)) : 1;
    if (kind === "flaky") rows = rows.map(({ k, v }) => ({ k, v: v + attempt }));
    if (kind === "accumulate") rows = [...(latest.get(id) ?? []), ...rows];
    if (kind === "failures") rows = skipped.get(step.inputs[0]!)!;
    if (kind === "ask") {
      const question = `${id}.ask${place.path.length > 0 ? "@" : ""}${place.path.join(".")}`;
      if (rows.length > 0 && !isAnswered(question)) return;
      const answer = place.path.reduce((all, iteration, at) => all + (at + 2) * iteration, total) % 11;
      rows = rows.map(({ k, v }) => ({ k, v: (v + answer) % 1009 }));
    }
    keep(id, rows);
    const name = step.variable;
    if (name && ["change", "score", "flaky"].includes(kind)) {
      const key = `${place.loop} ${name}`;
      const added = kind === "score" ? total : attempt;
      const value = ((Number(variables[name]) * 7 + added) % 89) * 100 + Number(id.slice(1));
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
    const report = loops[id]!;
    const own: Variables = {};
    const number = (i: number) =>
      Object.assign(own, { i }, form === "groups" && i < keys.length && { key: { k: keys[i] } });

    function runBody(rows: Row[], variables?: Variables, i = 0) {
      const inside = new Map(results).set(id, { rows, changes: entering });
      block(step.body, inside, { loop: id, variables, path: [...place.path, i] });
      if (!step.body.every((each) => inside.has(resultOf(each)))) return undefined;
      const inputs = step.endInputs.map((input) => inside.get(input)!);
      return { rows: inputs.flatMap((input) => input.rows), changes: merge(inputs) };
    }

    const failed: Row[] = [];
    let failures = 0;

    /** An iteration that is skipped gives no rows, and what it had replaced is put back. */
    function iterate(given: Row[], i: number) {
      const before = new Map(latest);
      keep(id, given);
      try {
        return runBody(given, { ...around, ...own }, i);
      } catch (error) {
        if (!step.skips || !(error instanceof Failed)) throw error;
        if (++failures > (step.maxFailures ?? Infinity)) throw new Stop("failure");
        report.failures!.push({ iteration: i, operator: error.operator, attempts: error.attempts });
        // An iteration without rows is told of too.
        failed.push(
          ...(given.length > 0 ? given : [{ k: 0, v: 0 }]).map(({ k, v }) => ({ k, v: (v + i) % 1009 })),
        );
        // A body that does not run tells what the outer loops' variables learn from its side inputs.
        const { changes } = runBody([])!;
        latest = before;
        return { rows: [], changes };
      }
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
    let waits = false;
    if (!around || table.length === 0 || parts === 0) {
      count(id, around ? 1 : 0);
      leaving = runBody([])!.changes;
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
        report.iterations += 1;
        const ended = iterate(given, i);
        waits ||= !ended;
        if (waits && step.concurrency === 1) return;
        const { rows = [], changes = leaving } = ended ?? {};
        count(end, 1);
        kept = step.collect === "all" ? [...kept, ...rows] : rows;
        leaving = changes;
        Object.assign(own, changed(changes, id));
        if (i === step.failsIn) throw new Failed(end, 1);
        if (variable) own.a = (Number(own.a) * 2 + Number(own[variable]) + i) % 97;
        if (form === "feedback") own.t = rows;
        if (parts === undefined) own.i = i + 1;
        if (parts !== undefined) again = i + 1 < parts && (!variable || i < 2);
        else again = i + 1 < n && (form !== "row" || i + 1 < table.length);
        const hasOnlyFailed = !place.loop && step.maxFailures === undefined && failures === i + 1;
        if (hasOnlyFailed && failures >= (again ? 20 : 2)) throw new Stop("failure");
      }
    }
    if (waits) return;
    // A Loop End starts empty in each outer iteration, whether or not its loop then runs.
    keep(end, kept);
    skipped.set(end, failed);
    results.set(end, {
      rows: kept,
      changes: new Map([...leaving].filter(([, change]) => change.loop !== id)),
    });
  }

  try {
    block(program.steps, new Map(), { loop: undefined, variables: {}, path: [] });
  } catch (error) {
    if (error instanceof Stop || error instanceof Failed) return error.message as Ending;
    throw error;
  }
  return {
    outputs: Object.fromEntries(program.outputs.map((id) => [id, latest.get(id) ?? []])),
    loops,
    operators,
  };
}

const resultOf = (step: Step) => (step.kind === "loop" ? step.end : step.id);

/** Of a loop, all that it reads from outside. */
function inputsOf(step: Step): string[] {
  if (step.kind !== "loop") return step.kind === "source" ? [] : step.inputs;
  const own = [step.id, ...step.body.map(resultOf)];
  return [step.input, ...step.endInputs, ...step.body.flatMap(inputsOf)].filter((id) => !own.includes(id));
}

function attemptThatWorks({ id, n, manner, attempts }: Operation, variables: number): number {
  const failing = [0, 0, 1, 2, 3][(variables + n) % 5]!;
  const allowed = manner === "for good" ? 1 : attempts;
  if (failing >= allowed) throw new Failed(id, allowed);
  return failing + 1;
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
