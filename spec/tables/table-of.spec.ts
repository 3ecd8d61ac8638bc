import { Table, tableFromArrays, tableFromIPC, tableToIPC } from "apache-arrow";
import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { tableOf } from "../../lib/tables/table-of.ts";
import { cells, check, columnBatch, cut, same, sizes } from "./arbitraries.ts";

test("a table and its vectors read and slice as arrays do", () => {
  const position = fc.option(fc.integer({ min: -30, max: 90 }), { nil: undefined });
  check(
    fc.property(cells, sizes, position, position, (values, runs, begin, end) => {
      const whole = tableOf(cut(values, runs).map(columnBatch));
      const table = whole.slice(begin, end);
      const expected = values.slice(begin, end);
      const rows = expected.map((x) => ({ x }));
      same([table.numRows, [...table], table.toArray()], [rows.length, rows, rows]);
      same(
        rows.map((_, i) => table.get(i)),
        rows,
      );
      same([table.at(-1), table.get(-1), table.get(rows.length)], [rows.at(-1) ?? null, null, null]);
      for (const vector of [table.getChild("x")!, whole.getChild("x")!.slice(begin, end)]) {
        same(
          [[...vector], [...vector.toArray()], expected.map((_, i) => vector.get(i))],
          [expected, expected, expected],
        );
      }
      same(tableOf(tableFromIPC(tableToIPC(table)).batches).toArray(), rows);
    }),
    300,
  );
});

test("it is an Arrow table over the very batches it was given", () => {
  const batch = columnBatch([1]);
  assert.instance(tableOf([batch]), Table);
  assert.is(tableOf([batch, batch]).batches[1], batch);
});

test("a table without rows never fails a look-up", () => {
  const empty = tableOf([]);
  same(
    [empty.numRows, empty.get(0), empty.slice(1).toArray(), [...empty.getChild("any")!]],
    [0, null, [], []],
  );
  assert.is(tableFromIPC(tableToIPC(empty)).numRows, 0);
  assert.is(tableOf([columnBatch([1])]).getChild("other"), null);
});

test("nothing read from a table can change it", () => {
  const table = tableOf([batchFromRows([{ n: 1, bytes: Uint8Array.of(1) }])]);
  table.getChild("n")!.toArray()[0] = 9;
  table.get(0)!.bytes[0] = 9;
  assert.throws(() => table.getChild("n")!.set(0, 9), /read-only/);
  same(table.toArray(), [{ n: 1, bytes: Uint8Array.of(1) }]);
});

test("tables derived from it read exactly too", () => {
  const table = tableOf([batchFromRows([{ a: 2 ** 40, b: "x" }])]);
  same(table.select(["b", "a"]).toArray().map(Object.values), [["x", 2 ** 40]]);
  same(table.concat(tableOf([batchFromRows([{ b: "y", a: 0.5 }])])).get(1), { a: 0.5, b: "y" });
  same(table.assign(tableFromArrays({ c: [1.5] })).get(0), { a: 2 ** 40, b: "x", c: 1.5 });
  assert.is(JSON.stringify(table), '[{"a":1099511627776,"b":"x"}]');
});

test.run();
