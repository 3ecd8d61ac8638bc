import type { RecordBatch } from "apache-arrow";
import * as v from "valibot";
import { attemptOf, type Variables } from "../../snippets/host.ts";
import { isPythonHost } from "../../snippets/python/module-call.ts";
import { holdIn } from "../../tables/hold-in.ts";
import { repeatedNames } from "../../tables/relational/column-names.ts";
import { tableOf } from "../../tables/table-of.ts";
import { withColumns } from "../../tables/with-columns.ts";
import { count, named } from "../../validation/schemas.ts";
import { defineOperator } from "../define-operator.ts";
import { columnName } from "../properties.ts";
import { drawnBytes } from "./random.ts";

const columnType = v.union([
  v.picklist(["text", "int32", "int64", "float", "boolean", "timestamp", "binary"]),
  v.strictObject({ like: columnName }),
]);

type Column = readonly [name: string, type: v.InferOutput<typeof columnType>];

export const udf = defineOperator({
  type: "udf",
  description: "Runs one of Apache Texera's Python UDFs.",
  ports: { input: "list", tables: "dependees" },
  blocking: true,
  properties: {
    code: v.pipe(v.string(), v.description("Python that imports pytexera and defines one class.")),
    columns: v.optional(
      v.pipe(
        v.array(v.strictTuple([columnName, columnType])),
        v.description("The columns that it adds, each as [name, type]."),
      ),
      [],
    ),
    keepColumns: v.optional(
      v.pipe(
        v.union([v.boolean(), count]),
        v.description("Whether rows keep port 0's columns. A number picks another port."),
      ),
      true,
    ),
    ports: v.optional(
      v.pipe(v.array(count), v.minLength(1), v.description("The port number of each input, in order.")),
      [0],
    ),
    arguments: v.optional(
      v.pipe(
        named(v.union([v.string(), v.number(), v.boolean()])),
        v.description("Values that the class reads as self.arguments."),
      ),
    ),
  },
  check: ({ columns }) => repeatedNames(columns.map(([name]) => name)),
  snippets: ({ code }) => [{ name: "code", kind: "statements", source: code, module: "udf" }],
  open({ code, columns, keepColumns, ports, arguments: values = {} }, context) {
    const inputs = ports.map((): RecordBatch[] => []);
    let changes: Variables = {};
    return {
      batch(batch, input) {
        if (!inputs[input]) throw new Error('It has more inputs than numbers in "ports"');
        holdIn(inputs[input])(batch);
      },
      async finish() {
        const { host, snippet, scope } = await context.snippet("code");
        if (!isPythonHost(host)) throw new Error('A udf is written in Python: give it "language": "python"');
        const kept = keepColumns === true ? 0 : keepColumns === false ? null : keepColumns;
        const key = drawnBytes(context.tables, "key");
        // The loop that an import adds only carries state, and has none until a udf gives some.
        const inLoop = context.inLoop && !context.tables.has("state");
        const result = await host.callModule({
          module: "udf",
          function: "run",
          snippet,
          attempt: attemptOf(scope),
          scope: context.inLoop ? scope : undefined,
          tables: inputs.map((batches) => tableOf(batches)),
          arguments: [ports, kept, columns, values, key ? [...key] : null, inLoop],
        });
        changes = result.changes;
        if (Object.keys(changes).length > 0) {
          if (!context.inLoop)
            context.warn("it is in no loop, so the state that it produces reaches nothing");
          else if (!mayChangeState(code))
            throw new Error(
              "It produces state by a method that its code does not name. Define produce_state_on_finish, or the like, in its class",
            );
        }
        return result.rows[0] && withDeclaredTypes(result.rows[0], columns);
      },
      // The hook is handed every variable, which takes time.
      ...(mayChangeState(code) && { stateAfter: () => changes }),
    };
  },
});

/** By a method of its own, or of a base class that is not pytexera's. */
function mayChangeState(code: string): boolean {
  return /_state|\bclass\s+\w+\s*\((?!UDF(OperatorV2|(Source|Table|Batch)Operator)\))/.test(code);
}

/** Python has checked the values, but only a column's cells come back, and they may all be null. */
async function withDeclaredTypes(rows: RecordBatch, columns: readonly Column[]): Promise<RecordBatch> {
  const { convertColumn } = await import("../../tables/casting/convert-column.ts");
  const declared = rows.data.children.slice(rows.numCols - columns.length);
  const typed = columns.map(([, type], c) =>
    typeof type === "string" ? convertColumn(declared[c]!, type) : declared[c]!,
  );
  return withColumns(
    rows,
    columns.map(([name]) => name),
    typed,
  );
}
