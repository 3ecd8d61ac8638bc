import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { sort } from "../../lib/operators/sort.ts";
import { Day, Decimal, Timestamp } from "../../lib/tables/value.ts";
import { check, same, sizes } from "../tables/arbitraries.ts";
import { batchesOf, drive, withoutRows } from "./relational.ts";

const ascending: unknown[][] = [
  [false, true],
  [-(2 ** 31), -1, 0, 5000, 2 ** 31 - 1],
  [-(2n ** 63n), -1, 2 ** 31, 2 ** 32, 2n ** 60n, 2n ** 60n + 1n],
  [0, 2n ** 63n, 2n ** 64n - 1n],
  [-Infinity, -1.5, -1.25, -5e-324, 0, 0.1, 0.1 + 2 ** -56, Infinity, NaN],
  ["", "B", "a", "ab", "é", "\uffee", "😀"],
  [-86_400_000, 0, 86_400_000].map((time) => new Day(time)),
  [-1n, 0n, 1n, 2n ** 40n].map((time) => new Timestamp(time, null)),
  [-(10n ** 30n), -1n, 2n ** 31n, 10n ** 30n].map((unscaled) => new Decimal(unscaled, 2)),
  [[], [1], [1, 0], [2], [10], [null]],
  [Uint8Array.of(), Uint8Array.of(2), Uint8Array.of(10)],
];

test("it is a stable sort with nulls last, for few rows and for many", () => {
  const key = fc.record({ values: fc.constantFrom(...ascending), descending: fc.boolean() });
  const picks = fc.array(fc.nat(), { maxLength: 600, size: "max" });
  check(
    fc.property(key, key, picks, sizes, (a, b, picks, runs) => {
      const rank = ({ values }, pick) => pick % (values.length + 1);
      const place = (side, pick) =>
        rank(side, pick) === side.values.length ? 99 : rank(side, pick) * (side.descending ? -1 : 1);
      const rows = picks.map((pick, i) => ({
        a: a.values[rank(a, pick)],
        b: b.values[rank(b, pick >> 8)],
        i,
      }));
      const expected = [...picks.keys()].toSorted(
        (i, j) =>
          place(a, picks[i]) - place(a, picks[j]) || place(b, picks[i]! >> 8) - place(b, picks[j]! >> 8),
      );
      const by = [
        { column: "a", descending: a.descending },
        b.descending ? { column: "b", descending: true } : "b",
      ];
      same([...drive(sort, { by }, batchesOf(rows, runs)).getChild("i")!], expected);
    }),
    200,
  );
});

test("0 and -0 are a tie", () => {
  same([...drive(sort, { by: "x" }, batchesOf([{ x: 0 }, { x: -0 }, { x: 0 }])).getChild("x")!], [0, -0, 0]);
});

test("a missing column fails only where there are rows", () => {
  assert.throws(() => drive(sort, { by: "y" }, batchesOf([{ x: 1 }])), /no column "y"/);
  same(drive(sort, { by: "y" }, [withoutRows({ x: 1 })]).schema.names, ["x"]);
});

test.run();
