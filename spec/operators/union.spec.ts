import { test } from "uvu";
import * as assert from "uvu/assert";
import { union } from "../../lib/operators/union.ts";
import { same } from "../tables/arbitraries.ts";
import { batchesOf, drive, withoutRows } from "./relational.ts";

test("it matches columns by name and widens numbers", () => {
  const batches = [
    withoutRows({ z: "" }),
    ...batchesOf(
      [
        { a: 1, b: "x" },
        { b: null, a: 0.5 },
      ],
      [1],
    ),
  ];
  same(drive(union, {}, batches).toArray().map(Object.values), [
    [1, "x"],
    [0.5, null],
  ]);
});

test("inputs with different columns fail", () => {
  assert.throws(() => drive(union, {}, batchesOf([{ a: 1 }, { b: 1 }], [1])), /Column "b" is new/);
});

test("inputs without rows keep their columns", () => {
  same(drive(union, {}, [withoutRows({ a: 1 })]).schema.names, ["a"]);
});

test.run();
