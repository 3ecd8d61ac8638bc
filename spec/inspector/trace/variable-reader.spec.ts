import { test } from "uvu";
import * as assert from "uvu/assert";
import type { Namespace } from "../../../lib/snippets/host.ts";
import { VariableReader } from "../../../lib/inspector/trace/variable-reader.ts";

const holding = (language: string, items: number) =>
  ({ language, read: () => ({ list: Array(items).fill(0) }) }) as unknown as Namespace;

test("large Python variables are read only as often as time allows, unless they must be", () => {
  let now = 0;
  const reader = new VariableReader(() => now);
  const large = holding("python", 400_000);
  const reads = (times: number) => Array.from({ length: times }, () => reader.read(large) !== undefined);
  assert.equal(reads(5), [true, true, true, false, false]);
  now += 3000;
  assert.equal(reads(2), [true, false]);
  assert.match(reader.read(large, true)![0].text, "… 399988 more");

  for (const cheap of [holding("python", 100), holding("javascript", 400_000)])
    assert.ok(reader.read(cheap) && reader.read(cheap));
});

test.run();
