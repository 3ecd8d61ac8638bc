// What it takes to translate one type of Texera's operators.
import * as v from "valibot";
import type { WorkflowOperator } from "../workflow/workflow.ts";
import { readFields } from "./fields.ts";
import type { ExportedOperator } from "./read-export.ts";

export type Step = WorkflowOperator & { readonly type: string };

export interface Context {
  readonly operator: ExportedOperator;
  readonly inLoop: boolean;
  /** Whether a state reaches it: a loop's, or one that a UDF has started outside any. */
  readonly hasState: boolean;
  /** The ids linked to an input port. There is at least one. */
  readonly inputs: (port?: number) => string[];
  /** The same as one id, with a `union` if it takes one. */
  readonly input: (port?: number) => string;
  /** Adds an operator for the steps to read, and gives its id. */
  readonly add: (step: Step) => string;
  /** The `path` for one of Texera's dataset files. */
  readonly dataset: (fileName: string) => string;
  readonly warn: (message: string) => void;
}

/** Our operators in a row: each but the first reads the one before. What is not needed may be left false. */
export type Steps = readonly (Step | false | undefined)[];

/** An operator with several output ports gives steps for each. */
export type Translation = (context: Context) => Steps | { readonly ports: Readonly<Record<string, Steps>> };

export function translation<Entries extends v.ObjectEntries>(
  entries: Entries,
  translate: (
    properties: v.InferOutput<v.ObjectSchema<Entries, undefined>>,
    context: Context,
  ) => ReturnType<Translation>,
): Translation {
  const schema = v.object(entries);
  return (context) => translate(readFields(schema, context.operator.properties), context);
}
