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
  /** The one that `change` changes. */
  variable: string;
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
  /** The variables in reach of `initialization`. */
  reach: string[];
}
