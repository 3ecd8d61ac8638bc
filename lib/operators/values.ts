import { type Data, DataType, type RecordBatch, Table } from "apache-arrow";
import * as v from "valibot";
import { batchFromRows } from "../tables/batch-from-rows.ts";
import { ColumnError } from "../tables/column-error.ts";
import { columnOf, mixedColumnOf } from "../tables/column-of.ts";
import { childTypes, FLOAT64, isJson, withChildTypes } from "../tables/column-types.ts";
import { buildBatches } from "../tables/in-batches.ts";
import { jsonColumn, jsonColumnOfTexts } from "../tables/json-column.ts";
import { type JsonPath as Path, jsonText } from "../tables/json-text.ts";
import { keysOf } from "../tables/records.ts";
import { isRecord } from "../validation/is-record.ts";
import { suggest } from "../validation/nearest.ts";
import { count, either, named } from "../validation/schemas.ts";
import { defineOperator } from "./define-operator.ts";
import { columnName } from "./properties.ts";
import { columnHintOf, valueOfType, type ValueType, valueType } from "./value-of-type.ts";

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
    types: v.optional(
      v.pipe(
        named(valueType),
        v.description("Column name to its type. With json, each cell keeps its own kind"),
      ),
    ),
    floats: v.optional(
      v.pipe(
        v.array(v.array(v.union([columnName, count]))),
        v.description(
          "Which whole numbers are floats: [column], [column, field], or in json [row, column, …]. In a file, write 1.0",
        ),
      ),
    ),
  },
  check({ rows, types = {} }) {
    const typed = Object.keys(types);
    if (!Array.isArray(rows)) return typed.length > 0 ? [`"types" is for rows. For a table, use "cast"`] : [];
    const names = typed.length > 0 && rows.length > 0 ? keysOf(rows, []) : typed;
    return typed
      .filter((name) => !names.includes(name))
      .map((name) => `"types": no row has the column ${JSON.stringify(name)}${suggest(name, names)}`);
  },
  open: ({ rows, types = {}, floats = [] }) => ({
    finish: () => (Array.isArray(rows) && rows.length > 0 ? batchesOf(rows, types, floats) : rows),
  }),
});

function batchesOf(
  rows: readonly object[],
  types: Readonly<Record<string, ValueType>>,
  floats: readonly Path[],
): RecordBatch[] {
  const places = new Set(floats.map((path) => JSON.stringify(path)));
  const isFloat = (number: number, path: Path): boolean =>
    places.has(JSON.stringify([number, ...path])) ||
    places.has(JSON.stringify(path.filter((step) => typeof step === "string")));

  function column(cells: readonly unknown[], name: string, firstRow: number): Data {
    const declared = Object.hasOwn(types, name) ? types[name] : undefined;
    if (declared && declared !== "json") return declaredColumn(cells, declared);
    const inferred = declared ? jsonColumn(cells) : mixedColumnOf(cells);
    if (floats.length === 0) return inferred;
    if (!isJson(inferred.type)) return columnOf(cells, floated(inferred.type, within(floats, name)));
    return jsonColumnOfTexts(
      cells.map((cell, i) => jsonText(cell, (path) => isFloat(firstRow + i, [name, ...path]))),
    );
  }

  return buildBatches(0, rows.length, (start, end) =>
    batchFromRows(rows.slice(start, end), undefined, (cells, _, name) => column(cells, name, start)),
  );
}

function declaredColumn(cells: readonly unknown[], type: ValueType): Data {
  const read = cells.map((cell) => {
    try {
      return cell === null || cell === undefined ? null : valueOfType(type, cell);
    } catch (error) {
      throw new ColumnError((error as Error).message);
    }
  });
  return columnOf(read, columnHintOf(type));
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
