// The types of values that come from outside or from a variable. Nothing here exists at run time.
import type { Day, Decimal, Timestamp, Value } from "../tables/value.ts";
import type { Parameter, Reference } from "../workflow/workflow.ts";

/** What a snippet reads for each name of a type. */
export interface ValueOf {
  text: string;
  boolean: boolean;
  integer: number;
  int32: number;
  int64: number;
  float: number;
  decimal: Decimal;
  date: Day;
  timestamp: Timestamp;
  binary: Uint8Array;
  json: Value;
}

/** What may be given for such a value. */
type Given<T> = T extends Date ? Date | string : T extends Decimal ? Decimal | string | number : T;

export type QuestionColumns = Readonly<Record<string, keyof ValueOf>>;

export type Answered<Columns extends QuestionColumns> = {
  -readonly [Name in keyof Columns]: ValueOf[Columns[Name]];
} & {};

export type GivenAnswer<Columns extends QuestionColumns> = {
  readonly [Name in keyof Columns]: Given<ValueOf[Columns[Name]]>;
};

export type Declaration = {
  [Type in Parameter["type"]]: Parameter & {
    readonly type: Type;
    readonly default?: Given<ValueOf[Type]> | null;
  };
}[Parameter["type"]];

export type Declared<Parameters extends Record<string, Declaration>> = {
  -readonly [Name in keyof Parameters]:
    ValueOf[Parameters[Name]["type"]] | (Parameters[Name] extends { default: null } ? null : never);
} & {};

/** The option `parameters` of a flow whose variables are V. Outside every loop, they are its parameters. */
export type GivenParameters<V> = unknown extends V
  ? Readonly<Record<string, unknown>>
  : { readonly [Name in keyof V]?: Given<V[Name]> | undefined };

/** Names are not typed, or a flow with variables would not pass for a plain `Flow<R>`. */
export type OrVariable<T> = T | Reference;

/** The options, of which each that is a single value may be a variable. */
export type WithVariables<Options> = {
  readonly [Key in keyof Options]: NonNullable<Options[Key]> extends object
    ? Options[Key]
    : OrVariable<Options[Key]>;
};
