import { test } from "uvu";
import * as assert from "uvu/assert";
import { select } from "../../lib/operators/select.ts";
import { same } from "../tables/arbitraries.ts";
import { batchesOf, drive, problems, withoutRows } from "./relational.ts";

const input = batchesOf([{ a: 1, b: 2, c: 3 }]);

test("it keeps, orders and renames columns", () => {
  assert.is(JSON.stringify(drive(select, { columns: ["c", "a"] }, input)), '[{"c":3,"a":1}]');
  const columns = JSON.parse('{"__proto__": "a", "a": "b", "again": "a"}');
  assert.is(JSON.stringify(drive(select, { columns }, input)), '[{"__proto__":1,"a":2,"again":1}]');
});

test("a missing column fails only where there are rows", () => {
  assert.throws(() => drive(select, { columns: ["d"] }, input), /no column "d"/);
  same(drive(select, { columns: ["d"] }, [withoutRows({ a: 1 })]).schema.names, ["d"]);
});

test("a name listed twice is refused", () => {
  assert.match(problems(select, { columns: ["a", "a"] }), 'two columns named "a"');
});

test.run();
