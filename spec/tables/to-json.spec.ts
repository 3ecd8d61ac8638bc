import { test } from "uvu";
import * as assert from "uvu/assert";
import { Opaque } from "../../lib/tables/opaque.ts";
import { tableOf } from "../../lib/tables/table-of.ts";
import { toJson } from "../../lib/tables/to-json.ts";
import { Day, Decimal, Timestamp } from "../../lib/tables/value.ts";
import { columnBatch, same } from "./arbitraries.ts";

test("what JSON has no exact form for becomes text", () => {
  const forms = [
    [undefined, null],
    [5n, 5],
    [2n ** 53n + 1n, "9007199254740993"],
    [
      [NaN, -Infinity],
      ["NaN", "-Infinity"],
    ],
    [Uint8Array.of(0, 255), "AP8="],
    [new Decimal(-50n, 3), "-0.050"],
    [new Day(0), "1970-01-01"],
    [new Timestamp(-1n, null), "1969-12-31T23:59:59.999999999"],
    [new Timestamp(1000n, "Asia/Tokyo"), "1970-01-01T00:00:00.000001Z"],
    [new Set([1n]), [1]],
    [new Map([[1, NaN]]), { 1: "NaN" }],
    [
      new Map<unknown, string>([
        [1, "a"],
        ["1", "b"],
      ]),
      [
        [1, "a"],
        ["1", "b"],
      ],
    ],
    [new Map([[[1], 2]]), [[[1], 2]]],
    [new Opaque("a socket"), "a socket"],
    [{ table: tableOf([columnBatch([NaN])]) }, { table: [{ x: "NaN" }] }],
  ];
  for (const [value, json] of forms) same(toJson(value), json);
});

test("a cycle is marked, and a value met twice is not", () => {
  const shared = [1];
  const cycle: unknown[] = [shared, shared];
  cycle.push(cycle);
  same(toJson(cycle), [[1], [1], "[circular]"]);
});

test("__proto__ is an ordinary key", () => {
  assert.is(JSON.stringify(toJson(JSON.parse('{"__proto__":{"a":1}}'))), '{"__proto__":{"a":1}}');
});

test.run();
