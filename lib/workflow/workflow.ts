// A workflow as users write it, in a JSON file or as an object.
import type { OperatorDefinition } from "../operators/define-operator.ts";
import type { Language } from "../snippets/host.ts";

export interface Workflow {
  readonly $schema?: string;
  readonly version?: 1;
  readonly language?: Language;
  readonly operators: Readonly<Record<string, WorkflowOperator>>;
  /** By default, the operators outside every loop that nothing reads. */
  readonly outputs?: readonly string[];
}

export interface WorkflowOperator {
  /** A built-in type, one given in the `operators` option, or a definition itself. */
  readonly type: string | OperatorDefinition;
  readonly language?: Language;
  readonly [property: string]: unknown;
}
