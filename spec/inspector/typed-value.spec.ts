import { test } from "uvu";
import * as assert from "uvu/assert";
import { emptySeries, extendSeries } from "../../lib/inspector/summary/series.ts";
import { describeVariables } from "../../lib/inspector/trace/describe-variables.ts";
import type { PhaseRecord } from "../../lib/inspector/trace/records.ts";
import { valueOfJson } from "../../lib/inspector/typed-value.ts";
import { Day, Decimal, Timestamp } from "../../lib/tables/value.ts";

const described = (value: unknown) => describeVariables({ value })[0];

test("a variable that can be edited comes back from its own text as the same kind", () => {
  const dates = [new Date(5), new Day(0), new Timestamp(0n, null), new Timestamp(1001n, "UTC")];
  for (const value of [1.5, 2n ** 70n, "2020-01-01", null, [true, []], ...dates]) {
    const { text, fixed } = described(value);
    const back = valueOfJson(text);
    assert.equal([fixed, described(back).text, back?.constructor], [undefined, text, value?.constructor]);
  }
  assert.throws(() => valueOfJson("2001-02-30T00:00:00.000Z"), /is no date/);
});

test("a variable that an edit would turn into another kind cannot be edited, however deep that lies", () => {
  const kinds = [new Map(), new Set([1]), new Decimal(15n, 1), 5n, new Float64Array(1), /a/, () => 1];
  for (const value of [...kinds, new Timestamp(0n, "Europe/Paris"), new URL("http://127.0.0.1/")])
    assert.equal([described(value).fixed, described({ list: [value] }).fixed], [true, true]);
});

test("a decimal is plotted, though it cannot be edited", () => {
  const series = emptySeries();
  extendSeries(series, { path: [0], variables: [described(new Decimal(15n, 1))] } as PhaseRecord, 1);
  assert.equal(series.names, ["value"]);
});

test.run();
