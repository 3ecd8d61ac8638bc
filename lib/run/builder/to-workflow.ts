// From the steps whose rows are wanted to a plain workflow: finds all that they need, and gives out the ids.
import { lookUp } from "../../workflow/graph.ts";
import type { Workflow, WorkflowOperator } from "../../workflow/workflow.ts";
import { inputsOf, type Link, refuse, requireInReach, type Step } from "./step.ts";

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
  const steps = neededFor(outputs);
  const ids = giveIds(steps, names);
  const idOf = (step: Step): string => lookUp(ids, step);

  function linked(link: Link): unknown {
    if ("serial" in link) return idOf(link);
    if (!("get" in link)) return link.map(idOf);
    return Object.fromEntries([...link].map(([name, step]) => [name, idOf(step)]));
  }

  function operatorOf({ entry: { type, ...properties }, links }: Step): WorkflowOperator {
    const ports = Object.entries(links).map(([port, link]) => [port, linked(link)]);
    const given = Object.entries(properties).filter(([, value]) => value !== undefined);
    return Object.fromEntries([["type", type], ...ports, ...given]) as WorkflowOperator;
  }

  const operators = Object.fromEntries(steps.map((step) => [idOf(step), operatorOf(step)]));
  return { workflow: { ...(language && { language }), operators, outputs: outputs.map(idOf) }, idOf };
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
  for (const [step, name] of names) give(step, name);
  for (const step of steps) {
    const { type } = step.entry;
    const [start] = step.closes;
    if (start) give(step, `${lookUp(ids, start)}End`);
    else give(step, type === "loopStart" ? "loop" : typeof type === "string" ? type : type.type);
  }
  return ids;
}
