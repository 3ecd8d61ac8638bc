import * as fc from "fast-check";
import { test } from "uvu";
import { distinct } from "../../lib/operators/distinct.ts";
import { Timestamp } from "../../lib/tables/value.ts";
import { check, same, sizes } from "../tables/arbitraries.ts";
import { batchesOf, drive, numberKey, rowsWith, textKey } from "./relational.ts";

test("it keeps the first of each row, although the batches' types differ", () => {
  const time = fc.constantFrom(
    null,
    new Timestamp(0n, null),
    new Timestamp(1n, null),
    new Timestamp(1_000_000n, null),
  );
  check(
    fc.property(rowsWith({ a: numberKey, b: textKey, time }, 150), sizes, (rows, runs) => {
      const isFirst = (row, i) =>
        rows.findIndex((other) => Object.keys(row).every((key) => Object.is(row[key], other[key]))) === i;
      same(drive(distinct, {}, batchesOf(rows, runs)).toArray(), rows.filter(isFirst));
    }),
  );
});

test("lists that would read alike as text stay apart", () => {
  const rows = [["a,b"], ["a", "b"], ["null"], [null], [], [""]].map((x) => ({ x }));
  same(drive(distinct, {}, batchesOf([...rows, ...rows])).toArray(), rows);
});

test.run();
