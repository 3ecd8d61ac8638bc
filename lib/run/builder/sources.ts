// Where a flow begins.
import type { ReadOptions } from "../../files/file-properties.ts";
import type { OperatorDefinition } from "../../operators/define-operator.ts";
import type { PropertySchemas } from "../../validation/schemas.ts";
import type { Row } from "../../tables/value.ts";
import { type CustomArguments, customStep } from "./custom-step.ts";
import { Flow } from "./flow.ts";
import type { OperatorOptions } from "./operator-options.ts";
import { makeStep } from "./step.ts";

type OneColumn<Name> = OperatorOptions & { readonly column?: Name };

/** A CSV, TSV, JSON, JSON Lines, Parquet or Arrow file. The row type is taken on trust. */
export function read<R = Row>(path: string, options?: OperatorOptions & ReadOptions): Flow<R> {
  return new Flow(makeStep({ type: "read", path }, {}, options));
}

export function values<R extends object>(rows: readonly R[], options?: OperatorOptions): Flow<R> {
  return new Flow(makeStep({ type: "values", rows }, {}, options));
}

/** The whole numbers from 0 to `count` - 1. */
export function range<Name extends string = "n">(
  count: number,
  options?: OneColumn<Name>,
): Flow<Record<NoInfer<Name>, number>> {
  return new Flow(makeStep({ type: "range", count }, {}, options));
}

/** A row for each line. */
export function text<Name extends string = "line">(
  lines: string,
  options?: OneColumn<Name>,
): Flow<Record<NoInfer<Name>, string>> {
  return new Flow(makeStep({ type: "text", text: lines }, {}, options));
}

/** The rows of an operator from `defineOperator`. */
export function source<Schemas extends PropertySchemas>(
  operator: OperatorDefinition<Schemas>,
  ...[properties, options]: CustomArguments<Schemas>
): Flow {
  return new Flow(customStep(operator, undefined, properties, options));
}
