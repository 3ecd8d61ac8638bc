import { test } from "uvu";
import * as assert from "uvu/assert";
import { sameValue } from "../../lib/tables/same-value.ts";
import { tableOf } from "../../lib/tables/table-of.ts";
import { Day, Decimal, Timestamp } from "../../lib/tables/value.ts";
import { columnBatch } from "./arbitraries.ts";

function distinctValues() {
  const cycle: unknown[] = [];
  cycle.push(cycle);
  return [
    null,
    NaN,
    1,
    "1",
    true,
    2 ** 53,
    2n ** 53n + 1n,
    [1],
    [1, 1],
    [],
    {},
    { a: null },
    { b: null },
    cycle,
    Uint8Array.of(1),
    new Day(0),
    new Date(0),
    new Timestamp(0n, null),
    new Timestamp(1n, null),
    new Decimal(15n, 1),
    new Set([[1], [2]]),
    new Set([[1], [1]]),
    new Map([[[1], 2]]),
    new Map([[[1], 3]]),
    [{ x: 1 }],
    tableOf([columnBatch([1])]),
    tableOf([columnBatch([2])]),
  ];
}

test("each value equals its copy and nothing else", () => {
  distinctValues().forEach((a, i) =>
    distinctValues().forEach((b, j) => assert.is(sameValue(a, b), i === j, `${i} and ${j}`)),
  );
});

test("the form of a number and the order of keys do not count", () => {
  assert.ok(sameValue({ a: 1n, b: new Decimal(10n, 1) }, { b: new Decimal(1n, 0), a: 1 }));
  assert.ok(sameValue(new Set([[1], [2]]), new Set([[2], [1]])));
});

test.run();
