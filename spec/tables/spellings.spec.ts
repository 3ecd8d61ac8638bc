import { test } from "uvu";
import * as assert from "uvu/assert";
import { aggregate } from "../../lib/operators/aggregate.ts";
import { join } from "../../lib/operators/join.ts";
import { groupsOf } from "../../lib/tables/groups-of.ts";
import { tableOf } from "../../lib/tables/table-of.ts";
import { batchesOf, drive } from "../operators/relational.ts";

const [ONE, TWO] = ["Li\u00e8ge", "Lie\u0300ge"];
const cities = (...names) =>
  batchesOf(
    names.map((city) => ({ city })),
    [1, 1],
  );

function warningsOf(work) {
  const warnings: string[] = [];
  work((message) => warnings.push(message));
  return warnings;
}

test("keys that differ only in normalization stay apart, with a warning", () => {
  for (const [a, b] of [
    [ONE, TWO],
    [TWO, ONE],
  ]) {
    const warnings = warningsOf((warn) => {
      assert.is(drive(aggregate, { by: "city" }, cities(a, "Köln", b), undefined, warn).numRows, 3);
      assert.is(drive(join, { on: "city" }, cities(a), tableOf(cities("Köln", b)), warn).numRows, 0);
      assert.is(groupsOf(cities(a, null, b), ["city"], warn).keys.length, 3);
    });
    assert.is(warnings.length, 3);
    for (const warning of warnings)
      assert.match(
        warning,
        /^In the key "city", two spellings of "Liège" differ only in Unicode .*Lie\\u0300ge/,
      );
  }
});

test("one spelling throughout gives no warning", () => {
  for (const name of [ONE, TWO]) {
    const warnings = warningsOf((warn) => {
      drive(aggregate, { by: "city" }, cities(name, "Liege", name), undefined, warn);
      drive(join, { on: "city" }, cities(name, "Ko\u0308ln"), tableOf(cities(name)), warn);
    });
    assert.equal(warnings, []);
  }
});

test.run();
