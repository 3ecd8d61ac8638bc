// One operator of a flow. It has no id until the workflow is built, so that flows can be shared and combined.
import { isRecord } from "../validation/is-record.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { Parameter } from "../workflow/workflow.ts";
import { callSite } from "./call-site.ts";

/** What a port is given: as in a workflow, but with nodes in the place of ids. */
export type Link = FlowNode | readonly FlowNode[] | ReadonlyMap<string, FlowNode>;

export interface FlowNode {
  /** Counts up as nodes are made, so each comes after its inputs. */
  readonly serial: number;
  readonly id: string | undefined;
  /** The operator as a workflow holds it, less its ports. */
  readonly entry: { readonly type: string | { readonly type: string }; readonly [property: string]: unknown };
  readonly links: Readonly<Record<string, Link>>;
  /** The body that its rows are in. */
  readonly body: Body | undefined;
  /** For a Loop End: its Loop Start, then all of the body, with the branches that lead nowhere. */
  readonly closes: readonly FlowNode[];
  /** Where the user's code made it. */
  readonly site: () => string | undefined;
  /** Set on a node that is no operator: it declares these parameters, and stands for its input. */
  readonly declares?: Readonly<Record<string, Parameter>>;
}

export interface Body {
  readonly serial: number;
  readonly nodes: FlowNode[];
  /** While its callback runs. */
  open: boolean;
}

/** All but the id are the operator's properties. */
type Options = { readonly id?: string | undefined };

let made = 0;

export function makeNode(
  entry: FlowNode["entry"],
  links: FlowNode["links"],
  { id, ...more }: Options = {},
  opens?: Body,
): FlowNode {
  let body = opens;
  for (const input of inputsOf(links)) {
    requireInReach(input);
    if (input.body && input.body.serial > (body?.serial ?? -1)) body = input.body;
  }
  const node = {
    serial: made++,
    id,
    entry: { ...entry, ...more },
    links,
    body,
    closes: [],
    site: callSite(),
  };
  body?.nodes.push(node);
  return node;
}

/** Makes both ends of a loop at once, and so always a matching pair. Gives the Loop End. */
export function makeLoop(
  input: FlowNode,
  start: Options,
  fill: (start: FlowNode) => FlowNode,
  { id, ...more }: Options,
): FlowNode {
  const body: Body = { serial: made++, nodes: [], open: true };
  let last: FlowNode;
  try {
    last = fill(makeNode({ type: "loopStart" }, { input }, start, body));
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
    closes: body.nodes,
    site: callSite(),
  };
  input.body?.nodes.push(end);
  return end;
}

export function declareParameters(input: FlowNode, declares: FlowNode["declares"]): FlowNode {
  if (!isRecord(declares)) refuse(`parameters() takes an object from name to { type }`);
  return Object.assign(makeNode({ type: "parameters" }, { input }), { declares });
}

/** The operator that a node is, or stands for. */
export function operatorNode(node: FlowNode): FlowNode {
  return node.declares ? operatorNode(inputsOf(node.links)[0]!) : node;
}

export function inputsOf(links: FlowNode["links"]): FlowNode[] {
  return Object.values(links).flatMap((link) => ("serial" in link ? link : [...link.values()]));
}

export function requireInReach({ body }: FlowNode): void {
  if (body && !body.open) {
    refuse(
      "a flow from a loop's body is used after that body; rows leave a loop only as what its body returns",
    );
  }
}

export function refuse(message: string): never {
  throw new WorkflowError([{ message }]);
}
