import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { join } from "../../lib/operators/join.ts";
import { batchFromRows } from "../../lib/tables/batch-from-rows.ts";
import { BATCH_BYTES, bytesOf, widestRow } from "../../lib/tables/batch-size.ts";
import { OverflowError } from "../../lib/tables/column-error.ts";
import { packBatches } from "../../lib/tables/concat-batches.ts";
import { groupsOf } from "../../lib/tables/groups-of.ts";
import { buildBatches, inBatches } from "../../lib/tables/in-batches.ts";
import { sortOrder } from "../../lib/tables/relational/sort-order.ts";
import { rowsOf } from "../../lib/tables/row-reader.ts";
import { sliceBatch } from "../../lib/tables/slice-batch.ts";
import { tableOf } from "../../lib/tables/table-of.ts";
import { WholeTable } from "../../lib/tables/whole-table.ts";
import { batchesOf, drive, numberKey, parse, rowsWith, textKey } from "../operators/relational.ts";

const MIB = "x".repeat(2 ** 20);
const numbered = (length) => Array.from({ length }, (_, n) => ({ n }));

test("a slice counts its own bytes, nested ones too", () => {
  const batch = batchFromRows([
    { text: "abcdefgh", list: [1.5, 2.5], pair: { a: "xy" } },
    { text: "a", list: [], pair: { a: "" } },
    { text: "ab", list: [0.5], pair: { a: "x" } },
  ]);
  assert.equal(
    [0, 1, 2].map((row) => bytesOf(batch, row, row + 1)),
    [38, 13, 23],
  );
  assert.is(bytesOf(sliceBatch(batch, 1, 3)), 36);
  assert.is(widestRow(batch), 38);
});

test("one 40 KB cell joins to 60,000 rows, from either side", () => {
  const cell = batchFromRows([{ text: "x".repeat(40_000) }]);
  const many = batchFromRows(numbered(60_000));
  for (const [left, right] of [
    [cell, many],
    [many, cell],
  ]) {
    const properties = parse(join, { how: "cross" });
    const context = { tables: new Map([["right", tableOf([right])]]) };
    let next = 0;
    for (const batch of join.open(properties, context, join.setUp()).batch(left)) {
      assert.ok(bytesOf(batch) <= BATCH_BYTES);
      assert.is(batch.getChild("n").get(0), next);
      next += batch.numRows;
    }
    assert.is(next, 60_000);
  }
});

test("long rows are cut, packed, grouped and left over in batches of bounded size", () => {
  const batches = numbered(40).map(({ n }) => batchFromRows([{ n, key: 1, text: MIB }]));
  const lengths = (parts) => [...parts].map((batch) => batch.numRows);
  assert.equal(lengths(packBatches(batches)), [15, 15, 10]);
  assert.equal(lengths(inBatches(packBatches(batches, Infinity)[0])), [15, 15, 10]);
  assert.equal(lengths(groupsOf(batches, ["key"], assert.unreachable).rows(0)), [15, 15, 10]);
  const unmatched = drive(join, { on: "n", how: "right" }, batchesOf([{ n: -1 }]), tableOf(batches));
  assert.equal(lengths(unmatched.batches), [15, 15, 10]);
});

test("rows that overflow a column are built in halves, down to one", () => {
  const build = (most) => (start, end) => {
    if (end - start > most) throw new OverflowError("too large");
    return batchFromRows(numbered(end).slice(start));
  };
  assert.equal(rowsOf(buildBatches(0, 11, build(3))), numbered(11));
  assert.throws(() => buildBatches(0, 11, build(0)), /too large/);
});

test("a table in several parts sorts and gives rows as one in a single part does", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 3 });
  fc.assert(
    fc.property(rowsWith({ a: numberKey, b: textKey }), sizes, fc.boolean(), (rows, runs, descending) => {
      const [one, several] = [Infinity, 0].map((partBytes) => {
        const table = new WholeTable(batchesOf(rows, runs), partBytes);
        const keys = ["b", "a"].map((name) => ({ column: table.column(name), descending }));
        return rowsOf([table.take(Int32Array.of(...sortOrder(keys, table.numRows), -1))]);
      });
      assert.equal(several, one);
    }),
    { seed: 13 },
  );
});

test.run();
