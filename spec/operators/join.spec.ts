import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { join } from "../../lib/operators/join.ts";
import { tableOf } from "../../lib/tables/table-of.ts";
import { Decimal } from "../../lib/tables/value.ts";
import { check, same, sizes } from "../tables/arbitraries.ts";
import {
  batchesOf,
  drive,
  numberKey,
  parse,
  problems,
  rowsWith,
  textKey,
  withoutRows,
} from "./relational.ts";

const joined = (properties, left, right) =>
  drive(join, properties, batchesOf(left), tableOf(batchesOf(right)));

test("it agrees with nested loops", () => {
  const how = fc.constantFrom("inner", "left", "right", "full");
  const side = (name) => rowsWith({ a: numberKey, b: textKey, [name]: fc.nat() }, 40);
  check(
    fc.property(side("l"), side("r"), how, fc.boolean(), sizes, (left, right, how, nullsMatch, runs) => {
      const matches = (l, r) =>
        ["a", "b"].every((key) => Object.is(l[key], r[key]) && (nullsMatch || l[key] !== null));
      const expected = left.flatMap((l) => {
        const pairs = right.filter((r) => matches(l, r)).map((r) => ({ ...l, r: r.r }));
        return pairs.length > 0 || how === "inner" || how === "right" ? pairs : [{ ...l, r: null }];
      });
      if (how === "right" || how === "full") {
        for (const r of right) if (!left.some((l) => matches(l, r))) expected.push({ ...r, l: null });
      }
      const leftBatches = [withoutRows({ a: 0, b: "", l: 0 }), ...batchesOf(left, runs)];
      const rightTable = tableOf([withoutRows({ a: 0, b: "", r: 0 }), ...batchesOf(right, runs)]);
      same(drive(join, { on: ["a", "b"], how, nullsMatch }, leftBatches, rightTable).toArray(), expected);
    }),
    400,
  );
});

test("a large cross join comes in bounded batches, in order", () => {
  const range = (name) => Array.from({ length: 300 }, (_, i) => ({ [name]: i }));
  const table = joined({ how: "cross" }, range("l"), range("r"));
  same(
    table.batches.map((batch) => batch.numRows),
    [65_536, 24_464],
  );
  assert.ok(table.toArray().every(({ l, r }, i) => l * 300 + r === i));
});

test("a clashing right column gets a suffix, and differently named keys both stay", () => {
  const table = joined({ on: { id: "key" } }, [{ id: 1, x: "l" }], [{ key: 1, x: "r", x_right: "s" }]);
  same(table.toArray(), [{ id: 1, x: "l", key: 1, x_right_right: "r", x_right: "s" }]);
  same(joined({ how: "cross", suffix: "2" }, [{ x: 1 }], [{ x: 2 }]).toArray(), [{ x: 1, x2: 2 }]);
});

test("numbers match by value, without rounding", () => {
  const count = (l, r) => joined({ on: "k" }, [{ k: l }], [{ k: r }]).numRows;
  same(
    [
      count(0, -0),
      count(2n ** 60n, 2 ** 60),
      count(new Decimal(150n, 2), 1.5),
      count(new Decimal(20n, 1), 2),
    ],
    [1, 1, 1, 1],
  );
  same([count(2n ** 60n + 1n, 2 ** 60), count(2n ** 60n + 1n, 2n ** 60n + 2n)], [0, 0]);
});

test("keys that can never match, or are missing, fail the join", () => {
  assert.throws(
    () => joined({ on: "k" }, [{ k: "1" }], [{ k: 1 }]),
    /left column "k" holds text, and right column "k" holds integers/,
  );
  assert.throws(() => joined({ on: "k" }, [{ k: 1 }], [{ j: 1 }]), /right input lacks a key/);
});

test("an input with unknown columns never fails a look-up", () => {
  same(joined({ on: "k", how: "left" }, [{ k: 1 }], []).toArray(), [{ k: 1 }]);
  same(joined({ on: "k", how: "full" }, [], [{ k: 1 }]).toArray(), [{ k: 1 }]);
  same(joined({ on: "k" }, [], [{ k: 1, r: 2 }]).schema.names, ["k", "r"]);
});

test("an unchanged right table is hashed once", () => {
  const right = tableOf(batchesOf([{ k: 1 }]));
  const [properties, indexes] = [parse(join, { on: "k" }), join.setUp()];
  const [first, second] = [1, 2].map(() => {
    join.open(properties, { tables: new Map([["right", right]]) }, indexes);
    return indexes.get(right).index;
  });
  assert.is(first, second);
});

test("every join but a cross join needs a key", () => {
  assert.match(problems(join, { how: "cross", on: "k" }), 'takes no "on"');
  for (const on of [undefined, [], {}]) assert.match(problems(join, { on }), "at least one key");
});

test.run();
