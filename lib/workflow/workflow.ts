// A workflow as users write it, in a JSON file or as an object.
import type { Table, Vector } from "apache-arrow";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import type { ValueType } from "../operators/value-of-type.ts";
import type { Language } from "../snippets/host.ts";

export interface Workflow {
  readonly $schema?: string;
  readonly version?: 1;
  readonly language?: Language;
  /** Values that the caller gives, and that every snippet and path reads as variables. */
  readonly parameters?: Readonly<Record<string, Parameter>>;
  /** Runs once in each thread or interpreter, first. Its names are seen by every snippet of its language, and never stored. */
  readonly setup?: Setup | undefined;
  readonly operators: Readonly<Record<string, WorkflowOperator>>;
  /** By default, the operators outside every loop that nothing reads. */
  readonly outputs?: readonly string[];
}

/** Text alone is in the workflow's language. */
export type Setup = string | Readonly<Partial<Record<Language, string>>>;

export interface Parameter {
  readonly type: ValueType;
  /** Without one, the parameter must be given. With null, it may be null. */
  readonly default?: unknown;
  readonly description?: string;
  /** Its value is never stored, compared, traced or printed. */
  readonly secret?: boolean;
  /** The environment variable that gives its value, unless the caller does. */
  readonly env?: string;
}

/** In place of a property's value: a parameter or a loop's variable, or a field of one, as in `key.city`. */
export interface Reference {
  readonly variable: string;
}

export interface WorkflowOperator {
  /** A built-in type, one given in the `operators` option, or a definition itself. */
  readonly type: string | OperatorDefinition;
  readonly language?: Language;
  readonly [property: string]: Property | Readonly<Record<string, Property>>;
}

/** Any value, which validation then checks. The function is named so that a snippet's parameter has a type. */
type Property = ((scope: SnippetScope, context: UncheckedContext) => unknown) | {} | null | undefined;

/**
 * Arrow's type for a cell without a schema, which the compiler does not check at all. A plain object does not say
 * what flows through it, and `row.n > 1` must compile without annotations.
 */
type Unchecked = ReturnType<Vector["get"]>;

interface UncheckedContext {
  readonly call: (step: object, argument?: unknown) => Promise<Unchecked>;
  readonly ask: (columns: Readonly<Record<string, ValueType>>, options?: object) => Promise<Unchecked>;
  readonly signal: AbortSignal;
  readonly attempt: number;
}

/** What a function snippet is given in a plain workflow. The builder infers the rest too. */
interface SnippetScope {
  readonly table: Table;
  readonly row: Readonly<Record<string, Unchecked>>;
  readonly i: number;
  readonly [variable: string]: Unchecked;
}
