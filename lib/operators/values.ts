import { DataType, type RecordBatch, Table } from "apache-arrow";
import * as v from "valibot";
import { batchFromRows } from "../tables/batch-from-rows.ts";
import { childTypes, fieldNames, FLOAT64, withChildTypes } from "../tables/column-types.ts";
import { schemaOf } from "../tables/schema-of.ts";
import { isRecord } from "../validation/is-record.ts";
import { either } from "../validation/schemas.ts";
import { defineOperator } from "./define-operator.ts";
import { columnName } from "./properties.ts";

type Path = readonly string[];

const row = v.pipe(
  v.custom<object>(isRecord, (issue) => `Expected a row, as an object, but received ${issue.received}`),
  v.metadata({ type: "object" }),
);

/** JSON has no form for it. */
const table = v.pipe(
  v.custom<Table>((given) => Table.isTable(given)),
  v.metadata({ not: {} }),
);

export const values = defineOperator({
  type: "values",
  description: "The rows given",
  ports: {},
  properties: {
    rows: v.pipe(
      either([v.array(row), table], (given) => Number(Table.isTable(given))),
      v.description("Objects from column name to value"),
    ),
    floats: v.optional(
      v.pipe(
        v.array(v.array(columnName)),
        v.description("Where whole numbers are floats: [column] or [column, field]. In a file, 1.0 says so"),
      ),
    ),
  },
  open: ({ rows, floats }) => ({
    finish: () => (floats && Array.isArray(rows) && rows.length > 0 ? withFloats(rows, floats) : rows),
  }),
});

function withFloats(rows: readonly object[], paths: readonly Path[]): RecordBatch {
  const { fields } = batchFromRows(rows).schema;
  const types = fields.map(({ name, type }) => floated(type as DataType, within(paths, name)));
  return batchFromRows(rows, schemaOf(fieldNames(fields), types));
}

/** A path goes through lists without a step of its own. */
function floated(type: DataType, paths: readonly Path[]): DataType {
  if (paths.length === 0) return type;
  if (DataType.isInt(type)) return paths.some((path) => path.length === 0) ? FLOAT64 : type;
  if (!DataType.isStruct(type) && !DataType.isList(type)) return type;
  const pathsOf = (index: number): readonly Path[] =>
    DataType.isStruct(type) ? within(paths, type.children[index]!.name) : paths;
  return withChildTypes(
    type,
    childTypes(type).map((child, index) => floated(child, pathsOf(index))),
  );
}

function within(paths: readonly Path[], name: string): Path[] {
  return paths.filter(([first]) => first === name).map((path) => path.slice(1));
}
