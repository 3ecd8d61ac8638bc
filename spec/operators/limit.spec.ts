import * as fc from "fast-check";
import { test } from "uvu";
import { limit } from "../../lib/operators/limit.ts";
import { check, same, sizes } from "../tables/arbitraries.ts";
import { batchesOf, drive, rowsWith } from "./relational.ts";

test("it keeps the first rows, however they are batched", () => {
  check(
    fc.property(rowsWith({ n: fc.nat() }), fc.nat(60), sizes, (rows, count, runs) =>
      same(drive(limit, { count }, batchesOf(rows, runs)).toArray(), rows.slice(0, count)),
    ),
  );
});

test("a count of 0 keeps the columns", () => {
  same(drive(limit, { count: 0 }, batchesOf([{ a: 1 }])).schema.names, ["a"]);
});

test.run();
