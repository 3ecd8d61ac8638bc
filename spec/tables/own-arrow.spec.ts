import { createRequire } from "node:module";
import { Table, tableToIPC } from "apache-arrow";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readIpc } from "../../lib/tables/read-ipc.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { toBatches } from "../../lib/tables/to-batches.ts";
import { toJson } from "../../lib/tables/to-json.ts";

const other = createRequire(import.meta.url)("apache-arrow");

test("a table from another copy of Arrow can be written by ours", () => {
  const table = other
    .tableFromArrays({
      n: [1, null, 2.5],
      small: Int16Array.of(1, 2, 3),
      text: ["a", "b", "a"],
      at: [0, 1000, 2000].map((time) => new Date(time)),
      nested: [{ list: [1] }, { list: [2] }, { list: [3, 4] }],
    })
    .slice(1);
  const copy = (given) => readIpc(tableToIPC(new Table(toBatches(given))));
  assert.equal(toJson(rowsOf(copy(table))), [
    { n: null, small: 2, text: "b", at: "1970-01-01T00:00:01.000", nested: { list: [2] } },
    { n: 2.5, small: 3, text: "a", at: "1970-01-01T00:00:02.000", nested: { list: [3, 4] } },
  ]);
  assert.is(String(copy(table.slice(0, 0))[0].schema.fields[1]), "small: Int16");
});

test.run();
