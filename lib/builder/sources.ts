// Where a flow begins.
import type { Table } from "apache-arrow";
import type { ReadOptions } from "../files/file-properties.ts";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import type { PropertySchemas } from "../validation/schemas.ts";
import type { TypeName } from "../tables/casting/type-names.ts";
import type { Row } from "../tables/value.ts";
import { type CustomArguments, customNode } from "./custom-node.ts";
import { Flow } from "./flow.ts";
import { nodesOf } from "./input.ts";
import type { OperatorOptions, SqlOptions } from "./operator-options.ts";
import type { FileRow } from "./row-types.ts";
import { makeNode } from "./flow-node.ts";
import type { TypedTable } from "./typed-table.ts";
import type { OrVariable, WithVariables } from "./value-types.ts";

type OneColumn<Name> = OperatorOptions & { readonly column?: Name };

/** A CSV, TSV, JSON, JSON Lines, Parquet or Arrow file. The row type is taken on trust. */
export function read<R = Row>(
  path: OrVariable<string>,
  options?: OperatorOptions & WithVariables<ReadOptions>,
): Flow<R> {
  return new Flow(makeNode({ type: "read", path }, {}, options));
}

/** Rows, or an Arrow table, whose row type is taken on trust. */
export function values<R = Row>(table: Table, options?: OperatorOptions): Flow<R>;
export function values<R extends object>(
  rows: readonly R[] | TypedTable<R>,
  options?: OperatorOptions & { readonly types?: { readonly [Name in keyof R]?: TypeName } },
): Flow<R>;
export function values(rows: unknown, options?: OperatorOptions): Flow {
  return new Flow(makeNode({ type: "values", rows }, {}, options));
}

/** The rows that the run's option `inputs` has under this id. The row type is taken on trust. */
export function input<R = Row>(id: string, options?: Pick<OperatorOptions, "timeout">): Flow<R> {
  return new Flow(makeNode({ type: "input" }, {}, { ...options, id }));
}

/** The whole numbers from 0 to `count` - 1. */
export function range<Name extends string = "n">(
  count: OrVariable<number>,
  options?: OneColumn<Name>,
): Flow<Record<NoInfer<Name>, number>> {
  return new Flow(makeNode({ type: "range", count }, {}, options));
}

/** A row for each line. */
export function text<Name extends string = "line">(
  lines: OrVariable<string>,
  options?: OneColumn<Name>,
): Flow<Record<NoInfer<Name>, string>> {
  return new Flow(makeNode({ type: "text", text: lines }, {}, options));
}

/** A row for each file that matches, sorted by path. */
export function files(pattern: OrVariable<string>, options?: OperatorOptions): Flow<FileRow> {
  return new Flow(makeNode({ type: "files", pattern }, {}, options));
}

/** The rows of a query on DuckDB, in which each of `tables` is a table. The row type is taken on trust. */
export function sql<R = Row>(query: string, { tables, ...options }: SqlOptions = {}): Flow<R> {
  return new Flow(
    makeNode({ type: "sql", query }, tables ? { tables: nodesOf(tables, `"tables"`) } : {}, options),
  );
}

/** The rows of an operator from `defineOperator`. */
export function source<Schemas extends PropertySchemas>(
  operator: OperatorDefinition<Schemas>,
  ...[properties, options]: CustomArguments<Schemas>
): Flow {
  return new Flow(customNode(operator, undefined, properties, options));
}
