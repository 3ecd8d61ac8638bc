// One operator of a flow. It has no id until the workflow is built, so that flows can be shared and combined.
import { isRecord } from "../validation/is-record.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { Parameter } from "../workflow/workflow.ts";
import { callSite } from "./call-site.ts";

/** What a port is given: as in a workflow, but with steps in the place of ids. */
export type Link = Step | readonly Step[] | ReadonlyMap<string, Step>;

export interface Step {
  /** Counts up as steps are made, so each comes after its inputs. */
  readonly serial: number;
  readonly id: string | undefined;
  /** The operator as a workflow holds it, less its ports. */
  readonly entry: { readonly type: string | { readonly type: string }; readonly [property: string]: unknown };
  readonly links: Readonly<Record<string, Link>>;
  /** The body that its rows are in. */
  readonly body: Body | undefined;
  /** For a Loop End: its Loop Start, then all of the body, with the branches that lead nowhere. */
  readonly closes: readonly Step[];
  /** Where the user's code made it. */
  readonly site: () => string | undefined;
  /** Set on a step that is no operator: it declares these parameters, and stands for its input. */
  readonly declares?: Readonly<Record<string, Parameter>>;
}

export interface Body {
  readonly serial: number;
  readonly steps: Step[];
  /** While its callback runs. */
  open: boolean;
}

/** All but the id are the operator's properties. */
type Options = { readonly id?: string | undefined };

let made = 0;

export function makeStep(
  entry: Step["entry"],
  links: Step["links"],
  { id, ...more }: Options = {},
  opens?: Body,
): Step {
  let body = opens;
  for (const input of inputsOf(links)) {
    requireInReach(input);
    if (input.body && input.body.serial > (body?.serial ?? -1)) body = input.body;
  }
  const step = {
    serial: made++,
    id,
    entry: { ...entry, ...more },
    links,
    body,
    closes: [],
    site: callSite(),
  };
  body?.steps.push(step);
  return step;
}

/** Makes both ends of a loop at once, and so always a matching pair. Gives the Loop End. */
export function makeLoop(
  input: Step,
  start: Options,
  fill: (start: Step) => Step,
  { id, ...more }: Options,
): Step {
  const body: Body = { serial: made++, steps: [], open: true };
  let last: Step;
  try {
    last = fill(makeStep({ type: "loopStart" }, { input }, start, body));
  } finally {
    body.open = false;
  }
  if (last.body !== body) refuse(`a loop's "body" must return a flow that comes from the one it was given`);
  const entry = { type: "loopEnd", ...more };
  const end = {
    serial: made++,
    id,
    entry,
    links: { input: last },
    body: input.body,
    closes: body.steps,
    site: callSite(),
  };
  input.body?.steps.push(end);
  return end;
}

export function declareParameters(input: Step, declares: Step["declares"]): Step {
  if (!isRecord(declares)) refuse(`parameters() takes an object from name to { type }`);
  return Object.assign(makeStep({ type: "parameters" }, { input }), { declares });
}

/** The operator that a step is, or stands for. */
export function operatorStep(step: Step): Step {
  return step.declares ? operatorStep(inputsOf(step.links)[0]!) : step;
}

export function inputsOf(links: Step["links"]): Step[] {
  return Object.values(links).flatMap((link) => ("serial" in link ? link : [...link.values()]));
}

export function requireInReach({ body }: Step): void {
  if (body && !body.open) {
    refuse(
      "a flow from a loop's body is used after that body; rows leave a loop only as what its body returns",
    );
  }
}

export function refuse(message: string): never {
  throw new WorkflowError([{ message }]);
}
