// A misspelt column would read as undefined, and give a wrong result in silence.
import type { RecordBatch } from "apache-arrow";
import { ColumnError } from "../../tables/column-error.ts";
import { missingColumn } from "../../tables/missing-column.ts";
import { rowReader } from "../../tables/row-reader.ts";
import type { Row } from "../../tables/value.ts";

/** What the language and test runners look for on any object. */
const PROBES = new Set(["then", "toJSON", "nodeType", "$$typeof", "asymmetricMatch"]);

/** Reads rows on which a column that the batch lacks is an error. */
export function checkedRowReader(batch: RecordBatch): (index: number) => Row {
  const read = rowReader(batch);
  const handler: ProxyHandler<Row> = {
    get(row, name): unknown {
      const value = row[name as string];
      if (value !== undefined || typeof name === "symbol" || name in row || PROBES.has(name)) return value;
      const { message } = missingColumn(name, batch.schema);
      throw new ColumnError(`${message} A copy, { ...row }, is not checked.`, name);
    },
  };
  return (index) => new Proxy(read(index), handler);
}
