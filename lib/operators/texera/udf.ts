import type { RecordBatch } from "apache-arrow";
import * as v from "valibot";
import { isPythonHost } from "../../snippets/python/module-call.ts";
import { repeatedNames } from "../../tables/relational/column-names.ts";
import { tableOf } from "../../tables/table-of.ts";
import { withColumns } from "../../tables/with-columns.ts";
import { defineOperator } from "../define-operator.ts";
import { columnName } from "../properties.ts";
import { count } from "../../validation/schemas.ts";

const typeNames = ["text", "int32", "int64", "float", "boolean", "timestamp", "binary"] as const;

let lastRun = 0;

export const udf = defineOperator({
  type: "udf",
  description: "Runs a Python class of the kind that Apache Texera calls a UDF.",
  ports: { input: "list" },
  blocking: true,
  properties: {
    code: v.pipe(v.string(), v.description("Python that imports pytexera and defines one class.")),
    columns: v.optional(
      v.pipe(
        v.array(v.strictTuple([columnName, v.picklist(typeNames)])),
        v.description("The columns that it adds, each as [name, type]."),
      ),
      [],
    ),
    keepColumns: v.optional(
      v.pipe(v.boolean(), v.description("Whether its rows also have the columns of port 0.")),
      true,
    ),
    ports: v.optional(
      v.pipe(v.array(count), v.minLength(1), v.description("The port number of each input, in order.")),
      [0],
    ),
  },
  check: ({ columns }) => repeatedNames(columns.map(([name]) => name)),
  snippets: ({ code }) => [{ name: "code", kind: "statements", source: code }],
  async open({ columns, keepColumns, ports }, context) {
    const { convertColumn } = await import("../../tables/casting/convert-column.ts");
    const { host, snippet, scope } = await context.snippet("code");
    if (!isPythonHost(host)) throw new Error('A udf is written in Python: give it "language": "python"');
    const [run, call] = [++lastRun, { module: "udf", snippet }];
    const { changes } = await host.callModule({
      ...call,
      function: "open_udf",
      scope: context.inLoop ? scope : undefined,
      arguments: [run, ports[0]],
    });
    const inputs = ports.map((): RecordBatch[] => []);
    return {
      ...(Object.keys(changes).length > 0 && { state: () => changes }),
      batch(batch, input) {
        if (!inputs[input]) throw new Error('It has more inputs than numbers in "ports"');
        inputs[input].push(batch);
      },
      async finish() {
        const finish = { function: "finish_udf", arguments: [run, ports, keepColumns, columns] };
        const names = columns.map(([name]) => name);
        const [rows] = (
          await host.callModule({ ...call, ...finish, tables: inputs.map((batches) => tableOf(batches)) })
        ).rows;
        if (!rows) return undefined;
        // Python has checked the values, but only a column's cells come back, and they may all be null.
        const declared = rows.data.children.slice(rows.numCols - names.length);
        const typed = declared.map((column, c) => convertColumn(column, columns[c]![1]));
        return withColumns(rows, names, typed);
      },
    };
  },
});
