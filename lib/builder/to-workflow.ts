// From the steps whose rows are wanted to a plain workflow: finds all that they need, and gives out the ids.
import { loopEnd } from "../operators/loop-end.ts";
import { loopStart } from "../operators/loop-start.ts";
import { sameValue } from "../tables/same-value.ts";
import { type BuilderCall, builderCalls } from "../workflow/builder-calls.ts";
import { lookUp } from "../workflow/graph.ts";
import type { Parameter, Workflow, WorkflowOperator } from "../workflow/workflow.ts";
import { inputsOf, type Link, operatorStep, refuse, requireInReach, type Step } from "./step.ts";

export interface BuildOptions {
  /** The language of snippets that are text: "python" by default. */
  readonly language?: Workflow["language"];
}

export interface Built {
  readonly workflow: Workflow;
  readonly idOf: (step: Step) => string;
}

/** `names` are ids to prefer for steps that were given none. */
export function toWorkflow(
  outputs: readonly Step[],
  names: ReadonlyMap<Step, string>,
  { language }: BuildOptions,
): Built {
  outputs.forEach(requireInReach);
  const needed = neededFor(outputs);
  const steps = needed.filter(({ declares }) => !declares);
  const ids = giveIds(steps, names);
  const idOf = (step: Step): string => lookUp(ids, operatorStep(step));

  function linked(link: Link): unknown {
    if ("serial" in link) return idOf(link);
    if (!("get" in link)) return link.map(idOf);
    return Object.fromEntries([...link].map(([name, step]) => [name, idOf(step)]));
  }

  function operatorOf(step: Step): WorkflowOperator {
    const { type, ...properties } = step.entry;
    const ports = Object.entries(step.links).map(([port, link]) => [port, linked(link)]);
    const given = Object.entries(properties).filter(([, value]) => value !== undefined);
    const operator = Object.fromEntries([["type", type], ...ports, ...given]) as WorkflowOperator;
    builderCalls.set(operator, callOf(step));
    return operator;
  }

  const operators = Object.fromEntries(steps.map((step) => [idOf(step), operatorOf(step)]));
  const parameters = parametersOf(needed);
  return {
    workflow: {
      ...(language && { language }),
      ...(parameters && { parameters }),
      operators,
      outputs: outputs.map(idOf),
    },
    idOf,
  };
}

const loopKeys = [
  "id",
  "endId",
  "body",
  "language",
  ...Object.keys({ ...loopStart.properties, ...loopEnd.properties }),
];

function callOf({ entry: { type }, links, site }: Step): BuilderCall {
  const isLoop = type === "loopStart" || type === "loopEnd";
  const custom = Object.keys(links).length > 0 ? "pipe" : "source";
  const call = typeof type === "string" ? `${isLoop ? "loop" : type}()` : `${custom}(${type.type})`;
  return { describe: () => [call, site()].filter(Boolean).join(" at "), ...(isLoop && { keys: loopKeys }) };
}

function parametersOf(steps: readonly Step[]): Record<string, Parameter> | undefined {
  const parameters = new Map<string, Parameter>();
  for (const [name, parameter] of steps.flatMap(({ declares = {} }) => Object.entries(declares))) {
    if (parameters.has(name) && !sameValue(parameters.get(name), parameter))
      refuse(`the parameter ${JSON.stringify(name)} is declared twice, differently`);
    parameters.set(name, parameter);
  }
  return parameters.size > 0 ? Object.fromEntries(parameters) : undefined;
}

function neededFor(outputs: readonly Step[]): Step[] {
  const needed = new Set(outputs);
  for (const { links, closes } of needed)
    for (const step of [...inputsOf(links), ...closes]) needed.add(step);
  return [...needed].toSorted((a, b) => a.serial - b.serial);
}

/** The user's own ids first, then the preferred names, then types: `map`, `map2`, `loop`, `loopEnd`. */
function giveIds(steps: readonly Step[], names: ReadonlyMap<Step, string>): Map<Step, string> {
  const ids = new Map<Step, string>();
  const taken = new Set<string>();
  const lastNumber = new Map<string, number>();

  function give(step: Step, stem: string): void {
    if (ids.has(step)) return;
    let [id, number] = [stem, lastNumber.get(stem) ?? 1];
    while (taken.has(id)) id = `${stem}${++number}`;
    lastNumber.set(stem, number);
    taken.add(id);
    ids.set(step, id);
  }

  for (const step of steps) {
    if (step.id === undefined) continue;
    if (typeof step.id !== "string") refuse(`an "id" must be text`);
    if (taken.has(step.id)) refuse(`two operators were given the id ${JSON.stringify(step.id)}`);
    give(step, step.id);
  }
  for (const [step, name] of names) give(operatorStep(step), name);
  for (const step of steps) {
    const { type } = step.entry;
    const [start] = step.closes;
    if (start) give(step, `${lookUp(ids, start)}End`);
    else give(step, type === "loopStart" ? "loop" : typeof type === "string" ? type : type.type);
  }
  return ids;
}
