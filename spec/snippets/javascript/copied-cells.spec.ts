import * as arrow from "apache-arrow";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Day, tableOf, values } from "../../../lib/index.ts";
import { columnOf } from "../../../lib/tables/column-of.ts";
import { listOf, typeKey } from "../../../lib/tables/column-types.ts";
import { batchFromColumns } from "../../../lib/tables/with-columns.ts";
import { rejection } from "../../support/report.ts";
import { same } from "../../tables/arbitraries.ts";

function rows(count = 3) {
  const column = (cells, type?) =>
    columnOf(
      Array.from({ length: count }, (_, i) => cells[i % 3]),
      type,
    );
  const columns = {
    dates: column([new Map([["a", new Day(0)]]), new Map([["b", new Day(0)]]), null]),
    sizes: column([new Map([["a", 1]]), new Map([["b", 2]]), null]),
    waits: column([[1], [], null], listOf(new arrow.DurationSecond())),
    seconds: column([0, 2, null], new arrow.DurationSecond()),
    millis: column([0, 7000, null], new arrow.DurationMillisecond()),
  };
  return values(tableOf([batchFromColumns(Object.keys(columns), Object.values(columns), count)]));
}

/** The same function over small and large batches, and over single rows. */
const flows = (name, give) => [
  ...[3, 600].map((count) => rows(count).map({ [name]: ({ row }) => give(row) })),
  rows().each((row) => ({ [name]: give(row) })),
];

const typeIn = (table, name) => typeKey(table.getChild(name).type);

test("a function that gives back a map, or a list of durations, keeps its type", async () => {
  for (const name of ["dates", "sizes", "waits"]) {
    for (const flow of flows("copy", (row) => row[name])) {
      const { table } = await flow.run();
      assert.is(typeIn(table, "copy"), typeIn(table, name));
      same([...table.getChild("copy")], [...table.getChild(name)]);
    }
  }
});

test("copies beside other values give one type, however they are batched", async () => {
  for (const flow of flows("copy", (row) => row.sizes ?? { c: 3 })) {
    const { table } = await flow.run();
    assert.is(typeIn(table, "copy"), "Json");
    same([...table.getChild("copy")].slice(0, 3), [{ a: 1 }, { b: 2 }, { c: 3 }]);
  }
});

test("a count never moves to a column of another unit", async () => {
  for (const flow of flows("seconds", (row) => row.millis))
    await rejection(flow.run(), "RunError", '"millis"', "another unit");
  for (const flow of flows("seconds", (row) => row.millis && row.millis / 1000)) {
    const { table } = await flow.run();
    assert.is(typeIn(table, "seconds"), typeKey(new arrow.DurationSecond()));
    same([...table.getChild("seconds")].slice(0, 3), [0, 7, null]);
  }
  const { rows: passed } = await rows()
    .each((row) => ({ ...row, copy: row.millis }))
    .run();
  same([passed[1].seconds, passed[1].copy], [2, 7000]);
});

test.run();
