// A generated workflow as a tree, which the oracle interprets and `workflowOf` writes out as a graph.
export interface Row {
  k: number;
  v: number;
}

export interface Program {
  steps: Step[];
  outputs: string[];
}

export type Step = Source | Operation | Loop;

export interface Source {
  kind: "source";
  id: string;
  rows: Row[];
}

export const operationKinds = [
  "map",
  "filter",
  "split",
  "union",
  "script",
  "join",
  "change",
  "accumulate",
  "score",
  "flaky",
  "ask",
  "failures",
] as const;

export interface Operation {
  kind: (typeof operationKinds)[number];
  id: string;
  /** Union, script and join have two. */
  inputs: string[];
  /** A number to compute with. */
  n: number;
  workers: number;
  /** The variables in reach, as expressions. */
  reach: string[];
  /** The one that `change`, `score` and `flaky` change. */
  variable: string | undefined;
  /** How many attempts `flaky` has. */
  attempts: number;
  /** How `flaky` fails. */
  manner: (typeof manners)[number];
  /** It has a timeout, and more attempts than a simulation can cut short. */
  guarded: boolean;
  /** It has the rate `RATE`. */
  limited: boolean;
}

export const manners = ["at once", "after rows", "after state", "hangs", "for good"] as const;

export const RATE = { count: 2, per: 3 };

/** The operators that one step is written as. The last has the step's id. */
export function partsOf({ kind, id }: Operation): string[] {
  if (kind === "failures") return [`${id}.${kind}`, id];
  return kind === "join" || kind === "ask" ? [`${id}.${kind}`, `${id}.sum`, id] : [id];
}

/** The same program without timeouts, which a real clock would let strike at random. */
export function untimed(program: Program): Program {
  const copy = structuredClone(program);
  for (const step of allSteps(copy.steps)) {
    if (!("manner" in step)) continue;
    step.guarded = false;
    if (step.manner === "hangs") step.manner = "after rows";
  }
  return copy;
}

export function* allSteps(steps: Step[]): Iterable<Step> {
  for (const step of steps) {
    yield step;
    if (step.kind === "loop") yield* allSteps(step.body);
  }
}

export const forms = ["row", "whole", "gaps", "feedback", "chunks", "groups", "times"] as const;

export interface Loop {
  kind: "loop";
  id: string;
  end: string;
  input: string;
  endInputs: string[];
  body: Step[];
  form: (typeof forms)[number];
  /** Bounds the iterations, or for `chunks` gives their size. */
  n: number;
  /** A variable that no other loop around or inside has. Without one, the loop has no snippets. */
  variable: string | undefined;
  concurrency: number;
  collect: "all" | "last";
  skips: boolean;
  maxFailures: number | undefined;
  /** The iteration in which its own `update` fails. */
  failsIn: number | undefined;
  /** The variables in reach of `initialization`. */
  reach: string[];
}
